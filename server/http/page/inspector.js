// The side panel's account of what is selected: the world, a region, a cell or an object.
import { ask, askAll, CELL_M, REGION_M } from "./server.js";
import { bytes, count, element } from "./text.js";

const MAX_ROWS = 200;
const BY_NAME = new Intl.Collator("en", { numeric: true }).compare;

function row(text, detail, onclick) {
  return element("button", { className: "row", onclick }, element("span", {}, text), element("span", {}, detail));
}

function list(title, items, makeRow) {
  const more = items.length > MAX_ROWS ? [element("p", {}, `and ${count(items.length - MAX_ROWS)} more`)] : [];
  return items.length ? [element("h2", {}, title), ...items.slice(0, MAX_ROWS).map(makeRow), ...more] : [];
}

function heading(title, note) {
  return [element("h3", {}, title), element("p", {}, note)];
}

function placeOf(x, z, size) {
  return [Math.floor(x / size), Math.floor(z / size)];
}

function largestFirst(a, b) {
  return b.diff_bytes - a.diff_bytes;
}

// JSON with spaces, so that it wraps between words.
function spaced(value) {
  return JSON.stringify(value, null, 1).replace(/([[{])\n *|\n *([\]}])/g, "$1$2").replace(/\n */g, " ");
}

// Props get a dot, so that one named "pos" is not taken for the position.
function fieldsOf(side) {
  const { props = {}, ...rest } = side || {};
  const rounded = (numbers) => numbers.map((number) => Number(number.toFixed(2))).join(", ");
  return new Map([
    ...Object.entries(rest).map(([name, value]) => [name, name === "pos" || name === "rot" ? rounded(value) : spaced(value)]),
    ...Object.entries(props).map(([name, value]) => [`.${name}`, spaced(value)]),
  ]);
}

function comparison(object) {
  const [base, diff] = [fieldsOf(object.base), fieldsOf(object.diff)];
  const line = (name) => element("tr", { className: diff.has(name) ? "changed" : "" }, element("th", {}, name),
    element("td", {}, base.get(name) || "–"), element("td", {}, diff.get(name) || "–"));
  const titles = element("tr", {}, ...["", "Base", "Diff"].map((title) => element("th", {}, title)));
  return element("table", {}, titles, ...[...new Set([...base.keys(), ...diff.keys()])].map(line));
}

export class Inspector {
  // `view` has `show(x, z, size)`, which brings a square into sight, `centre(x, z)` and `onSelect(selection)`.
  constructor(panel, state, view) {
    Object.assign(this, { panel, state, view, turn: 0, busy: false, overview: "" });
  }

  // Only the answer to the latest choice is shown. `load` gives the selection and the panel's contents.
  async select(load) {
    const turn = ++this.turn;
    this.busy = true;
    const [selection, contents] = await load().catch((error) => [
      { failed: true },
      [element("p", { className: "error" }, error.message)],
    ]);
    if (turn === this.turn) {
      this.busy = false;
      this.panel.replaceChildren(this.trail(selection), ...contents);
      this.view.onSelect(selection);
    }
  }

  trail({ region, cell }) {
    const step = (text, onclick) => element("button", { onclick }, text);
    return element("nav", {}, step("World", () => this.world()),
      ...(region ? [step(`Region ${region.join(" ")}`, () => this.region(...region))] : []),
      ...(cell ? [step(`Cell ${cell.join(" ")}`, () => this.cell(...cell))] : []));
  }

  world() {
    const { players, regions } = this.state;
    return this.select(async () => [{}, [
      element("p", {}, "Click a region, then a cell, then an object. Click a player to see the tiles that they hold."),
      ...list("Largest regions", [...regions].sort(largestFirst).slice(0, 5), ({ rx, rz, diff_bytes }) =>
        row(`Region ${rx} ${rz}`, bytes(diff_bytes), () => this.region(rx, rz))),
      ...list("Players", [...players.keys()].sort(BY_NAME), (account) => row(account, "", () => this.player(account))),
    ]]);
  }

  // Keeps the world's page up to date, but leaves it alone while nothing in it would change.
  refresh() {
    const { players, regions, selection } = this.state;
    const overview = JSON.stringify([[...players.keys()], regions.map((each) => each.diff_bytes)]);
    if (Object.keys(selection).length === 0 && overview !== this.overview && !this.busy) {
      this.overview = overview;
      this.world();
    }
  }

  region(rx, rz) {
    this.view.show(rx * REGION_M, rz * REGION_M, REGION_M);
    return this.select(async () => {
      const [totals, { cells }] = await Promise.all([ask(`region ${rx} ${rz}`), ask(`region cells ${rx} ${rz}`)]);
      const figures = [count(totals.diffs, "diff"), bytes(totals.diff_bytes), count(totals.orphans, "orphan"),
        `${count(totals.cells_loaded, "cell")} loaded`];
      return [{ region: [rx, rz], cells }, [
        ...heading(`Region ${rx} ${rz}`, figures.join(" · ")),
        ...list("Changed cells", cells.sort(largestFirst), ({ cx, cz, diff_bytes }) =>
          row(`Cell ${cx} ${cz}`, bytes(diff_bytes), () => this.cell(cx, cz))),
      ]];
    });
  }

  async loadCell(cx, cz) {
    const [cell, { diffs }] = await Promise.all([askAll(`cell ${cx} ${cz}`, "objects"), askAll(`diffs ${cx} ${cz}`, "diffs")]);
    const changed = new Set(diffs.map(({ id }) => id));
    const others = cell.objects.filter(({ id }) => !changed.has(id));
    const tally = others.reduce((counts, { kind }) => counts.set(kind, (counts.get(kind) || 0) + 1), new Map());
    const rarestFirst = (a, b) => tally.get(a.kind) - tally.get(b.kind) || a.kind.localeCompare(b.kind);
    others.sort((a, b) => Boolean(b.name) - Boolean(a.name) || rarestFirst(a, b));
    const selection = { region: placeOf(cx * CELL_M, cz * CELL_M, REGION_M), cell: [cx, cz], objects: [...diffs, ...others] };
    return { selection, cell, diffs, others };
  }

  cell(cx, cz) {
    this.view.show(cx * CELL_M, cz * CELL_M, CELL_M);
    return this.select(async () => {
      const { selection, cell, diffs, others } = await this.loadCell(cx, cz);
      const figures = [count(cell.objects.length, "object"), `${bytes(cell.diff_bytes)} stored`, cell.loaded ? "loaded" : "not loaded"];
      return [selection, [
        ...heading(`Cell ${cx} ${cz}`, figures.join(" · ")),
        ...list("Diffs", diffs, ({ id, kind, change }) => row(kind, change, () => this.object(id))),
        ...list("Other objects", others, ({ id, kind, name, pos }) =>
          row(name || kind, name ? kind : `${Math.floor(pos[0])} ${Math.floor(pos[2])}`, () => this.object(id))),
      ]];
    });
  }

  // By id or by name.
  object(word) {
    return this.select(async () => {
      const object = await ask(`diff ${JSON.stringify(word)}`);
      const [cx, cz] = placeOf(object.pos[0], object.pos[2], CELL_M);
      const { selection } = await this.loadCell(cx, cz);
      const change = object.change === "none" ? "as the base has it" : object.change;
      this.view.show(cx * CELL_M, cz * CELL_M, CELL_M);
      return [{ ...selection, object }, [
        ...heading(object.name || object.kind, `${object.kind} ${object.id} · ${change}`),
        comparison(object),
      ]];
    });
  }

  player(account) {
    return this.select(async () => {
      const object = await ask(`diff ${JSON.stringify(account)}`);
      this.view.centre(object.pos[0], object.pos[2]);
      return [{ player: account }, [
        ...heading(account, "Their client holds the outlined tiles: full in yellow, HLOD in blue and impostors in violet."),
        comparison(object),
      ]];
    });
  }

  // Each click goes one step deeper. From close by, a region is too large to be meant.
  click(x, z, metresPerPixel) {
    const { region, cell, objects } = this.state.selection;
    const distance = ({ pos }) => Math.hypot(pos[0] - x, pos[2] - z);
    if (String(cell) === String(placeOf(x, z, CELL_M)) && objects.length > 0) {
      return this.object(objects.reduce((best, each) => (distance(each) < distance(best) ? each : best)).id);
    }
    if (String(region) === String(placeOf(x, z, REGION_M)) || metresPerPixel <= 1) {
      return this.cell(...placeOf(x, z, CELL_M));
    }
    return this.region(...placeOf(x, z, REGION_M));
  }

  search(text) {
    const numbers = text.replace(/[[\]()]/g, "").trim().split(/[\s,;]+/).map(Number);
    if (this.state.players.has(text)) {
      return this.player(text);
    }
    if ((numbers.length === 2 || numbers.length === 3) && numbers.every(Number.isFinite)) {
      return this.cell(...placeOf(numbers[0], numbers.pop(), CELL_M));
    }
    return text ? this.object(text) : this.world();
  }
}
