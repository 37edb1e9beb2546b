// Elements and figures. Whatever is passed as a child becomes text, never markup.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function count(number, noun) {
  const digits = number.toLocaleString("en");
  return noun ? `${digits} ${noun}${number === 1 ? "" : "s"}` : digits;
}

export function bytes(size) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${Number((size / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) {
    return `${count(Math.floor(hours / 24))}d ${hours % 24}h`;
  }
  return hours > 0 ? `${hours}h ${minutes % 60}m` : `${minutes}m ${Math.floor(seconds % 60)}s`;
}

// A canvas's context in CSS pixels, cleared, and as sharp as the screen allows.
export function freshContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return { context, width, height };
}
