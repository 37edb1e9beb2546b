// Wires the map together, and keeps it live. Leaflet's longitude is the world's x, and its latitude the world's z.
import { showMetrics, showTicks } from "./graphs.js";
import { Inspector } from "./inspector.js";
import { drawOverlay, placeOfPlayer } from "./overlay.js";
import { ask, CELL_M, getJson, getMetrics, REGION_M } from "./server.js";
import { addTerrain, MAX_ZOOM, MIN_ZOOM } from "./terrain.js";
import { count, element } from "./text.js";

const POLL_MS = 500;
const FRAME_MS = 50;
const METRICS_MS = 2000;
const HEAT_MS = 5000;
const TERRAIN_MS = 10000;
const START_ZOOM = -2;
const PICK_PX = 9;
const MAX_SUGGESTIONS = 20;

const state = { players: new Map(), cells: [], tiles: [], regions: [], zones: [], selection: {}, polledAt: 0, pollMs: POLL_MS };
const byId = (id) => document.getElementById(id);

// One at a time, and not while the page is hidden.
async function repeat(periodMs, work) {
  for (;;) {
    if (!document.hidden) {
      await work().catch(() => showLink(false));
    }
    await new Promise((resolve) => setTimeout(resolve, periodMs));
  }
}

function showLink(isLive) {
  Object.assign(byId("link"), { className: isLive ? "live" : "", textContent: isLive ? "live" : "no answer" });
}

// The address holds the view, as #X,Z,ZOOM, so that it can be passed on.
function goToAddress(map, world) {
  const numbers = location.hash.slice(1).split(",").map(Number);
  const [x, z, zoom] = numbers.length === 3 && numbers.every(Number.isFinite) ? numbers : [...world.spawn, START_ZOOM];
  map.setView([z, x], zoom, { animate: false });
}

function createMap(world) {
  const [west, north, east, south] = world.bounds;
  const crs = { ...L.CRS.Simple, transformation: new L.Transformation(1, 0, 1, 0) };
  const minZoom = Math.max(MIN_ZOOM, Math.min(START_ZOOM, Math.floor(Math.log2(600 / Math.max(east - west, south - north)))));
  const map = L.map("map", { crs, minZoom, maxZoom: MAX_ZOOM, zoomAnimation: false, doubleClickZoom: false });
  L.control.scale({ imperial: false }).addTo(map);
  goToAddress(map, world);
  addEventListener("hashchange", () => goToAddress(map, world));
  map.on("moveend", () => {
    const { lng, lat } = map.getCenter();
    const [x, z] = [Math.min(east, Math.max(west, lng)), Math.min(south, Math.max(north, lat))];
    if (Math.hypot(x - lng, z - lat) * 2 ** map.getZoom() > 2) {
      map.panTo([z, x], { animate: false });
    }
    history.replaceState(null, "", `#${Math.round(x)},${Math.round(z)},${map.getZoom()}`);
  });
  map.on("mousemove", ({ latlng: { lng, lat } }) => {
    const cell = `${Math.floor(lng / CELL_M)} ${Math.floor(lat / CELL_M)}`;
    const textContent = `x ${count(Math.floor(lng))}   z ${count(Math.floor(lat))}   cell ${cell}`;
    Object.assign(byId("pointer"), { textContent, hidden: false });
  });
  map.on("mouseout", () => (byId("pointer").hidden = true));
  return map;
}

// In units of `size` metres. Leaflet's north is the larger latitude, which here lies to the south.
function windowOf(map, size) {
  const bounds = map.getBounds();
  const edges = [bounds.getWest(), bounds.getSouth(), bounds.getEast(), bounds.getNorth()];
  const [west, north, east, south] = edges.map((edge) => Math.floor(Math.max(-1e9, Math.min(1e9, edge)) / size));
  return { west, north, east, south };
}

async function pollLive(map) {
  const live = await getJson("map/live", { ...windowOf(map, CELL_M), player: state.selection.player || "" });
  const follow = ([account, ...to]) => {
    const known = state.players.get(account);
    return [account, { from: known ? placeOfPlayer(known, state) : to, to }];
  };
  const players = new Map(live.players.map(follow));
  Object.assign(state, { players, cells: live.cells, tiles: live.tiles, polledAt: performance.now() });
  showTicks(live.ticks_us);
  showLink(true);
}

// The largest regions anywhere, and a page of the others from the view's corner on.
async function pollHeat(map) {
  const { west, north } = windowOf(map, REGION_M);
  const replies = await Promise.all([ask("regions largest 1000"), ask(`regions ${west} ${north}`)]);
  const rows = replies.flatMap((reply) => reply.regions).filter((row) => row.diff_bytes > 0);
  state.regions = [...new Map(rows.map((row) => [`${row.rx} ${row.rz}`, row])).values()];
}

function createInspector(map, redraw) {
  const inspector = new Inspector(byId("inspector"), state, {
    centre: (x, z) => map.panTo([z, x], { animate: false }),
    show(x, z, size) {
      const square = L.latLngBounds([z, x], [z + size, x + size]);
      const zoom = map.getBoundsZoom(square);
      if (zoom !== map.getZoom() || !map.getBounds().contains(square)) {
        map.setView(square.getCenter(), zoom, { animate: false });
      }
    },
    onSelect(selection) {
      Object.assign(state, { selection, tiles: [] });
      redraw();
    },
  });
  map.on("click", ({ latlng: { lng, lat } }) => {
    const metresPerPixel = 2 ** -map.getZoom();
    const isHit = ([x, z]) => Math.hypot(x - lng, z - lat) < PICK_PX * metresPerPixel;
    const hit = byId("show-players").checked && [...state.players].find(([, each]) => isHit(placeOfPlayer(each, state)));
    return hit ? inspector.player(hit[0]) : inspector.click(lng, lat, metresPerPixel);
  });
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    inspector.search(byId("query").value.trim());
  });
  byId("query").addEventListener("input", ({ target }) => {
    const matches = [...state.players.keys()].filter((account) => account.toLowerCase().includes(target.value.toLowerCase()));
    byId("accounts").replaceChildren(...matches.slice(0, MAX_SUGGESTIONS).map((value) => element("option", { value })));
  });
  return inspector;
}

async function start() {
  const world = await getJson("map/world");
  byId("world").textContent = world.name;
  document.title = `${world.name} · Terrane`;
  const map = createMap(world);
  const redrawTerrain = addTerrain(map, world);
  const redraw = () => drawOverlay(map, byId("overlay"), state);
  const inspector = createInspector(map, redraw);
  map.on("move resize", redraw);
  byId("layers").addEventListener("change", redraw);

  let storedBytes, drawnBytes;
  repeat(POLL_MS, () => pollLive(map).then(() => inspector.refresh()).then(redraw));
  repeat(HEAT_MS, () => pollHeat(map));
  repeat(METRICS_MS, async () => {
    const metrics = await getMetrics();
    showMetrics(metrics);
    const isInCluster = metrics.has("terrane_cluster_owner");
    byId("zone-layer").hidden = !isInCluster;
    state.zones = isInCluster ? (await ask("zones")).zones : [];
    storedBytes = metrics.get("terrane_diff_bytes");
    drawnBytes = drawnBytes === undefined ? storedBytes : drawnBytes;
  });
  repeat(TERRAIN_MS, () => {
    const changed = drawnBytes !== storedBytes;
    drawnBytes = storedBytes;
    return redrawTerrain(changed);
  });
  repeat(FRAME_MS, async () => [...state.players.values()].some(({ from, to }) => String(from) !== String(to)) && redraw());
}

start().catch((error) => {
  showLink(false);
  byId("inspector").append(element("p", { className: "error" }, error.message));
});
