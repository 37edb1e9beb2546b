// Questions to the server. Paths are relative, so that a proxy can put the map under any prefix.

const TIMEOUT_MS = 15000;

export const CELL_M = 128;
export const REGION_M = 2048;
export const TILE_M = [CELL_M, 512, REGION_M];

export async function get(path, parameters = {}) {
  // Not location.href, which may hold a user name and a password, and fetch refuses those.
  const url = new URL(path, location.origin + location.pathname);
  url.search = new URLSearchParams(parameters);
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response;
}

export async function getJson(path, parameters) {
  return (await get(path, parameters)).json();
}

// One page of an admin command's reply.
export async function ask(command) {
  const reply = await getJson("map/ask", { command });
  if (!reply.ok) {
    throw new Error(reply.error);
  }
  return reply;
}

// All of a listing's pages, joined.
export async function askAll(command, field) {
  const whole = await ask(command);
  for (let page = whole; page.next; ) {
    page = await ask(page.next);
    whole[field].push(...page[field]);
  }
  return whole;
}

// By name, labels included.
export async function getMetrics() {
  const lines = (await (await get("metrics")).text()).split("\n").filter((line) => line && line[0] !== "#");
  return new Map(lines.map((line) => line.split(" ")).map(([name, value]) => [name, Number(value)]));
}
