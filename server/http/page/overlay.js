// What is drawn over the ground: the grid, diffs, loaded cells, one player's tiles, the selection and the players.
import { CELL_M, REGION_M, TILE_M } from "./server.js";
import { bytes, freshContext } from "./text.js";

const LEVEL_COLOURS = ["#ffe566", "#5fe3ff", "#e0a8ff"];
const MAX_NAMES = 60;
const ZONE_COLOUR = "#ff7ad9";
const ZONE_CAPTION_PX = [170, 50];

// The canvas, in the world's terms.
function frameOf(map, canvas) {
  const { context, width, height } = freshContext(canvas);
  const corner = map.containerPointToLatLng([0, 0]);
  const scale = 2 ** map.getZoom();
  const point = (x, z) => [(x - corner.lng) * scale, (z - corner.lat) * scale];
  const square = (x, z, size, leastPx = 0) => {
    const side = Math.max(size * scale, leastPx);
    const [left, top] = point((x + 0.5) * size, (z + 0.5) * size).map((middle) => Math.round(middle - side / 2));
    return [left, top, side, side];
  };
  const shows = ([x, y]) => x > -20 && y > -20 && x < width + 20 && y < height + 20;
  context.font = "600 12px system-ui, sans-serif";
  context.lineJoin = "round";
  return { context, width, height, corner, scale, point, square, shows };
}

function stroke(context, colour, width) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}

function label(context, text, x, y) {
  context.strokeStyle = "#16202bd0";
  context.lineWidth = 3;
  context.strokeText(text, x, y);
  context.fillStyle = "#fff";
  context.fillText(text, x, y);
}

function drawGrid({ context, width, height, corner, scale }, size, colour) {
  const step = size * scale;
  if (step < 48) {
    return;
  }
  const start = (edge) => (Math.ceil(edge / size) * size - edge) * scale;
  context.fillStyle = colour;
  for (let x = start(corner.lng); x < width; x += step) {
    context.fillRect(Math.round(x), 0, 1, height);
  }
  for (let y = start(corner.lat); y < height; y += step) {
    context.fillRect(0, Math.round(y), width, 1);
  }
}

// From yellow to red, by the logarithm of the size. A square that fills the screen is left clear.
function drawHeat(frame, rows, size, placeOf) {
  const largest = rows.reduce((most, row) => Math.max(most, row.diff_bytes), 1000);
  const opacity = size * frame.scale > 600 ? 0 : size * frame.scale > 100 ? 0.3 : 0.6;
  for (const row of opacity > 0 ? rows : []) {
    const heat = Math.log(row.diff_bytes / 10) / Math.log(largest / 10);
    const box = frame.square(...placeOf(row), size, 5);
    frame.context.fillStyle = `hsla(${55 - 50 * heat}, 100%, 55%, ${opacity})`;
    frame.context.fillRect(...box);
    if (box[2] >= 64) {
      label(frame.context, bytes(row.diff_bytes), box[0] + 5, box[1] + 15);
    }
  }
}

// Fills a set of squares, and outlines it as a whole.
function drawSquares(frame, squares, size, colour, fill, lineWidth) {
  const { context } = frame;
  const held = new Set(squares.map(String));
  context.fillStyle = colour + fill;
  context.beginPath();
  for (const [x, z] of squares) {
    const [left, top, side] = frame.square(x, z, size, 1);
    const [right, bottom] = [left + side, top + side];
    const gap = side >= 16 ? 1 : 0;
    context.fillRect(left + gap, top + gap, side - gap, side - gap);
    for (const [neighbour, from, to] of [[[x, z - 1], [left, top], [right, top]], [[x, z + 1], [left, bottom], [right, bottom]],
      [[x - 1, z], [left, top], [left, bottom]], [[x + 1, z], [right, top], [right, bottom]]]) {
      if (!held.has(String(neighbour))) {
        context.moveTo(...from);
        context.lineTo(...to);
      }
    }
  }
  stroke(context, colour, lineWidth);
}

function drawTiles(frame, tiles) {
  for (const level of [2, 1, 0]) {
    const squares = tiles.filter((tile) => tile[0] === level).map((tile) => tile.slice(1));
    const fill = TILE_M[level] * frame.scale > 200 ? "00" : "22";
    drawSquares(frame, squares, TILE_M[level], LEVEL_COLOURS[level], fill, 2);
  }
}

function zoneCaption({ name, state, owner, players, commit_lag_ms, standbys, standby_lag_ms }) {
  const spare = standbys.length > 0 ? `${standbys.length} standing by, lag ${standby_lag_ms} ms` : "no standby";
  const served = owner ? [`${owner}, lag ${commit_lag_ms} ms`] : [];
  return [`${name}: ${state === "up" ? `${players} playing` : state}`, ...served, spare];
}

// Each zone's caption is in the middle of the part that is in view. One that is not up is tinted.
function drawZones({ context, width, height, point }, zones) {
  const clamp = (value, most) => Math.max(-4, Math.min(most + 4, value));
  const corner = (x, z) => point(x, z).map((value, axis) => clamp(value, [width, height][axis]));
  context.textAlign = "center";
  for (const zone of zones) {
    const [west, north, east, south] = zone.bounds.map((edge, i) => (edge === null ? (i < 2 ? -Infinity : Infinity) : edge));
    const [[left, top], [right, bottom]] = [corner(west, north), corner(east, south)];
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    context.fillStyle = zone.state === "up" ? "#0000" : "#e8463c55";
    context.fill();
    stroke(context, ZONE_COLOUR, 2);
    if (right - left >= ZONE_CAPTION_PX[0] && bottom - top >= ZONE_CAPTION_PX[1]) {
      zoneCaption(zone).forEach((line, i) => label(context, line, (left + right) / 2, (top + bottom) / 2 + 15 * i - 10));
    }
  }
  context.textAlign = "start";
}

function dot(context, [x, y], radius, colour, edge, edgeWidth) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fillStyle = colour;
  context.fill();
  stroke(context, edge, edgeWidth);
}

function drawSelection(frame, { region, cell, objects, object }) {
  const { context } = frame;
  for (const [place, size] of [[region, REGION_M], [cell, CELL_M]].filter(([chosen]) => chosen)) {
    context.beginPath();
    context.rect(...frame.square(...place, size, 6));
    stroke(context, "#16202b", 4);
    stroke(context, "#fff", 2);
  }
  for (const { pos, change } of frame.scale >= 1 && objects ? objects : []) {
    dot(context, frame.point(pos[0], pos[2]), change ? 4 : 2, change ? "#ffc861" : "#fff", "#16202b", 1);
  }
  if (object) {
    dot(context, frame.point(object.pos[0], object.pos[2]), 11, "#0000", "#fff", 2.5);
  }
}

// Players glide from where they were to where they are, over one period of polling.
export function placeOfPlayer(player, state) {
  const share = Math.min(1, (performance.now() - state.polledAt) / state.pollMs);
  return player.to.map((to, axis) => player.from[axis] + (to - player.from[axis]) * share);
}

function drawPlayers(frame, state) {
  const shown = [...state.players]
    .map(([account, player]) => ({ account, at: frame.point(...placeOfPlayer(player, state)) }))
    .filter(({ at }) => frame.shows(at))
    .sort((a, b) => (b.account === state.selection.player) - (a.account === state.selection.player));
  const crowded = shown.length > MAX_NAMES;
  [...shown].reverse().forEach(({ account, at }) => {
    const chosen = account === state.selection.player;
    dot(frame.context, at, chosen ? 6 : crowded ? 3 : 4.5, chosen ? "#ffe566" : "#e8463c", chosen ? "#16202b" : "#fff", 1.5);
  });
  const named = [];
  for (const { account, at } of shown.filter((each) => !crowded || each.account === state.selection.player)) {
    if (named.every(([x, y]) => Math.abs(x - at[0]) > 70 || Math.abs(y - at[1]) > 14)) {
      label(frame.context, account, at[0] + 9, at[1] + 4);
      named.push(at);
    }
  }
}

export function drawOverlay(map, canvas, state) {
  const frame = frameOf(map, canvas);
  const isOn = (layer) => document.getElementById(`show-${layer}`).checked;
  drawGrid(frame, CELL_M, "#16202b24");
  drawGrid(frame, REGION_M, "#16202b50");
  if (isOn("heat")) {
    drawHeat(frame, state.regions, REGION_M, (row) => [row.rx, row.rz]);
    drawHeat(frame, CELL_M * frame.scale <= 256 ? state.selection.cells || [] : [], CELL_M, (row) => [row.cx, row.cz]);
  }
  if (isOn("cells")) {
    drawSquares(frame, state.cells, CELL_M, "#ffffff", CELL_M * frame.scale > 200 ? "00" : "26", 1);
  }
  if (isOn("tiles") && state.selection.player) {
    drawTiles(frame, state.tiles);
  }
  if (isOn("zones")) {
    drawZones(frame, state.zones);
  }
  drawSelection(frame, state.selection);
  if (isOn("players")) {
    drawPlayers(frame, state);
  }
}
