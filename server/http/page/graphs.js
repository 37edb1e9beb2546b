// The figures and the two graphs in the side panel.
import { bytes, count, duration, element, freshContext } from "./text.js";

const TICK_MS = 50;
const TICKS_SHOWN = 1200;
const SCRAPES_SHOWN = 30;
const PHASES = { receive: "#5fb7ff", simulate: "#8fc06c", send: "#ffc861", unload: "#e0a8ff", jobs: "#ff9a8c" };

const history = [];
let previous = null;

function drawScale({ context, width }, text) {
  context.font = "10px system-ui, sans-serif";
  context.fillStyle = "#9aabbc";
  context.fillText(text, 5, 12, width);
}

function roundUp(value, steps) {
  return steps.find((step) => step >= value) || Math.ceil(value);
}

export function showTicks(ticksUs) {
  const graph = freshContext(document.getElementById("ticks"));
  const { context, width, height } = graph;
  const sorted = ticksUs.map((us) => us / 1000).sort((a, b) => a - b);
  const rank = (share) => sorted[Math.ceil(share * sorted.length) - 1] || 0;
  const top = roundUp(rank(1), [1, 2, 5, 10, 25, TICK_MS, 100]);
  ticksUs.forEach((us, i) => {
    const bar = Math.max(1, (us / 1000 / top) * height);
    context.fillStyle = us / 1000 > TICK_MS ? "#ff6b5a" : "#8fc06c";
    context.fillRect(Math.floor(width * (1 - (ticksUs.length - i) / TICKS_SHOWN)), height - bar, 1, bar);
  });
  drawScale(graph, `${top} ms`);
  document.getElementById("tick-summary").textContent = `p50 ${rank(0.5).toFixed(1)} · p99 ${rank(0.99).toFixed(1)} ms`;
}

function drawPhases() {
  const graph = freshContext(document.getElementById("phases"));
  const { context, width, height } = graph;
  const totals = history.map((shares) => shares.reduce((sum, share) => sum + share));
  const top = roundUp(Math.max(0, ...totals), [1, 2, 5, 10, 25, 50, 100]);
  const step = width / SCRAPES_SHOWN;
  history.forEach((shares, i) => {
    let y = height;
    Object.values(PHASES).forEach((colour, phase) => {
      const bar = (shares[phase] / top) * height;
      y -= bar;
      context.fillStyle = colour;
      context.fillRect(width - (history.length - i) * step, y, step - 1, bar);
    });
  });
  drawScale(graph, `${top} %`);
  document.getElementById("phase-summary").textContent = totals.length ? `${totals.pop().toFixed(1)} % busy` : "";
}

function notePhases(metrics) {
  const seconds = Object.keys(PHASES).map((phase) => metrics.get(`terrane_tick_phase_seconds_total{phase="${phase}"}`));
  const now = { seconds, at: performance.now() / 1000 };
  if (previous) {
    history.push(seconds.map((total, i) => Math.max(0, (100 * (total - previous.seconds[i])) / (now.at - previous.at))));
    history.splice(0, history.length - SCRAPES_SHOWN);
  }
  previous = now;
}

export function showMetrics(metrics) {
  const figures = {
    Players: count(metrics.get("terrane_players")),
    "Cells loaded": count(metrics.get("terrane_cells_loaded")),
    Diffs: bytes(metrics.get("terrane_diff_bytes")),
    "World time": duration(metrics.get("terrane_world_time_seconds")),
  };
  const box = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  document.getElementById("figures").replaceChildren(...Object.entries(figures).map(box));
  notePhases(metrics);
  drawPhases();
}

for (const [phase, colour] of Object.entries(PHASES)) {
  const swatch = element("i", {});
  swatch.style.background = colour;
  document.getElementById("phase-key").append(element("span", {}, swatch, phase));
}
