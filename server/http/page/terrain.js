// The ground, shaded here from the server's heights, with the far tiles' forests and buildings on it.
// At zoom 0 a pixel is a metre, and each zoom doubles that.
import { get, getJson, REGION_M, TILE_M } from "./server.js";

export const MIN_ZOOM = -21;
export const MAX_ZOOM = 4;

const TILE_PX = 256;
const QUADS = 128; // Along a tile of heights, which has an apron of one sample.
const SIDE = QUADS + 3;
const STEPS_PER_M = 128;
const OBJECTS_FROM_ZOOM = -2;
const COVER_FROM_ZOOM = -4;
const COVER_QUADS = 32;
const OVERHANG_M = 8;
const KEPT_TILES = 400;

// Metres from the sea's level, and the colour there.
const WATER = [[0, 112, 170, 196], [6, 78, 136, 178], [40, 46, 92, 140]];
const LAND = [[0, 208, 202, 156], [1.5, 150, 182, 110], [45, 128, 166, 96], [95, 164, 170, 112], [170, 160, 144, 116],
  [260, 186, 178, 168], [1500, 204, 200, 196], [3000, 250, 250, 252]];
const COVER = { 2: [38, 88, 48, 135], 3: [170, 150, 90, 170], 4: [200, 110, 70, 220] };

const cache = new Map();

// The most recently used come last.
function cached(key, load) {
  const promise = cache.get(key) || load();
  cache.delete(key);
  cache.set(key, promise);
  promise.catch(() => cache.delete(key));
  if (cache.size > KEPT_TILES) {
    cache.delete(cache.keys().next().value);
  }
  return promise;
}

function loadHeights(level, x, z) {
  return cached(`heights ${level} ${x} ${z}`, async () => {
    const data = new DataView(await (await get("map/heights", { level, x, z })).arrayBuffer());
    return Float32Array.from({ length: SIDE * SIDE }, (_, i) => data.getInt32(4 * i) / STEPS_PER_M);
  });
}

// Light from the north-west. Coarse samples flatten the slopes, so those are exaggerated.
function lightOf(heights, spacing) {
  const gain = (1.5 * (spacing / 2) ** 0.3) / (2 * spacing);
  return heights.map((_, i) => {
    const east = (heights[i + 1] - heights[i - 1]) * gain;
    const south = (heights[i + SIDE] - heights[i - SIDE]) * gain;
    return 0.3 + (0.7 * (1 + 0.7 * (east + south))) / Math.hypot(east, south, 1);
  });
}

function between(samples, at, across, down) {
  const north = samples[at] + (samples[at + 1] - samples[at]) * across;
  return north + (samples[at + SIDE] + (samples[at + SIDE + 1] - samples[at + SIDE]) * across - north) * down;
}

function putColour(pixels, offset, ramp, value, light) {
  let next = 1;
  while (next < ramp.length - 1 && value > ramp[next][0]) {
    next++;
  }
  const [low, high] = [ramp[next - 1], ramp[next]];
  const share = Math.min(1, (value - low[0]) / (high[0] - low[0]));
  for (let channel = 1; channel <= 3; channel++) {
    pixels[offset + channel - 1] = (low[channel] + (high[channel] - low[channel]) * share) * light;
  }
  pixels[offset + 3] = 255;
}

function shade(area, ground, seaLevel) {
  const image = new ImageData(TILE_PX, TILE_PX);
  const lights = lightOf(ground.heights, ground.spacing);
  for (let pixel = 0; pixel < TILE_PX * TILE_PX; pixel++) {
    const column = (area.x - ground.x + ((pixel % TILE_PX) + 0.5) / area.scale) / ground.spacing + 1;
    const row = (area.z - ground.z + (Math.floor(pixel / TILE_PX) + 0.5) / area.scale) / ground.spacing + 1;
    const at = Math.floor(row) * SIDE + Math.floor(column);
    const height = between(ground.heights, at, column % 1, row % 1) - seaLevel;
    const light = height < 0 ? 1 : between(lights, at, column % 1, row % 1);
    putColour(image.data, 4 * pixel, height < 0 ? WATER : LAND, Math.abs(height), light);
  }
  return image;
}

async function loadGround(area) {
  const level = Math.max(0, -area.zoom);
  const spacing = 2 * 2 ** level;
  const size = QUADS * spacing;
  const [x, z] = [Math.floor(area.x / size), Math.floor(area.z / size)];
  return { heights: await loadHeights(level, x, z), spacing, x: x * size, z: z * size };
}

function loadFarTiles(area, bounds) {
  const level = area.zoom >= OBJECTS_FROM_ZOOM ? 1 : 2;
  const size = TILE_M[level];
  const margin = area.zoom >= 0 ? OVERHANG_M : 0;
  const first = (start, edge) => Math.floor(Math.max(start - margin, edge) / size);
  const last = (start, edge) => Math.floor(Math.min(start + area.size + margin - 1, edge) / size);
  const tiles = [];
  for (let z = first(area.z, bounds[1]); area.zoom >= COVER_FROM_ZOOM && z <= last(area.z, bounds[3]); z++) {
    for (let x = first(area.x, bounds[0]); x <= last(area.x, bounds[2]); x++) {
      const contents = cached(`far ${level} ${x} ${z}`, () => getJson("map/far", { level, x, z }));
      tiles.push(contents.then((far) => ({ ...far, size, x: x * size - area.x, z: z * size - area.z })));
    }
  }
  return Promise.all(tiles);
}

// Its samples lie on the tile's edges too, so half of each outer pixel is left out.
function drawCover(context, far) {
  const side = COVER_QUADS + 1;
  const image = new ImageData(side, side);
  [...far.cover].forEach((type, i) => image.data.set(COVER[type] || [0, 0, 0, 0], 4 * i));
  const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
  canvas.getContext("2d").putImageData(image, 0, 0);
  context.drawImage(canvas, 0.5, 0.5, COVER_QUADS, COVER_QUADS, far.x, far.z, REGION_M, REGION_M);
}

function drawObjects(context, far, area, looks) {
  for (const [kind, column, row, yaw, scale] of far.objects) {
    const look = looks[kind];
    const [x, z] = [far.x + (column / 65536) * far.size, far.z + (row / 65536) * far.size];
    const [width, depth] = [look.width, look.depth].map((side) => Math.max((side * scale) / 256, 1.8 / area.scale));
    if (x < -width - depth || z < -width - depth || x > area.size + width + depth || z > area.size + width + depth) {
      continue;
    }
    context.fillStyle = `rgba(${look.colour}, ${look.grows ? 0.8 : 1})`;
    context.save();
    context.translate(x, z);
    context.rotate((-yaw / 32768) * Math.PI);
    context.beginPath();
    if (look.grows) {
      context.arc(0, 0, width / 2, 0, 2 * Math.PI);
    } else {
      context.rect(-width / 2, -depth / 2, width, depth);
    }
    context.fill();
    context.restore();
  }
}

async function paint(canvas, coords, world) {
  const scale = 2 ** coords.z;
  const size = TILE_PX / scale;
  const area = { zoom: coords.z, scale, size, x: coords.x * size, z: coords.y * size };
  const [ground, farTiles] = await Promise.all([loadGround(area), loadFarTiles(area, world.bounds)]);
  const context = canvas.getContext("2d");
  context.putImageData(shade(area, ground, world.sea_level), 0, 0);
  context.setTransform(scale, 0, 0, scale, 0, 0);
  for (const far of farTiles) {
    if (far.cover) {
      drawCover(context, far);
    }
    drawObjects(context, far, area, world.looks);
  }
  const [west, north, east, south] = world.bounds;
  const inside = (value) => Math.min(size, Math.max(0, value));
  context.clearRect(0, 0, inside(west - area.x), size);
  context.clearRect(0, 0, size, inside(north - area.z));
  context.clearRect(inside(east - area.x), 0, size, size);
  context.clearRect(0, inside(south - area.z), size, size);
}

// Returns a function that draws the tiles again where they stand: all that can show a change, or only those that failed.
export function addTerrain(map, world) {
  const shown = new Map();
  const [west, north, east, south] = world.bounds;
  const bounds = L.latLngBounds([north, west], [south, east]);
  const layer = L.gridLayer({ bounds, noWrap: true, minZoom: MIN_ZOOM, maxZoom: MAX_ZOOM, updateWhenZooming: false });
  const draw = (canvas, tile) =>
    paint(canvas, tile.coords, world).then(() => (tile.failed = false), () => (tile.failed = true));
  layer.createTile = (coords, done) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: TILE_PX, height: TILE_PX });
    shown.set(canvas, { coords });
    draw(canvas, shown.get(canvas)).then(() => done(null, canvas));
    return canvas;
  };
  layer.on("tileunload tileabort", (event) => shown.delete(event.tile)).addTo(map);
  return (worldChanged) => {
    if (worldChanged) {
      cache.clear();
    }
    const stale = [...shown].filter(([, tile]) => tile.failed || (worldChanged && tile.coords.z >= COVER_FROM_ZOOM));
    return Promise.all(stale.map(([canvas, tile]) => draw(canvas, tile)));
  };
}
