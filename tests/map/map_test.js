// node map_test.js BIN_FOLDER [PICTURE.png]: uses the live map in Chromium as an operator would.
/* eslint-env browser */
"use strict";
const assert = require("assert");
const { execFileSync, spawn } = require("child_process");
const { once } = require("events");
const fs = require("fs");
const os = require("os");
const path = require("path");
const { Browser } = require("./browser.js");

const [bin, picture] = process.argv.slice(2);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "terrane-map-"));
const PASSWORD = "a-password-for-the-map";
const MARKUP = "<img src=x onerror=alert(1)>";
const BOTS = 14;
const children = [];
let page, server;

function launch(program, ...words) {
  children.push(spawn(path.join(bin, program), words, { stdio: "ignore", env: { PATH: process.env.PATH } }));
  return children[children.length - 1];
}

function admin(...words) {
  const flags = ["--json", "--admin", path.join(folder, "admin.sock")];
  return JSON.parse(execFileSync(path.join(bin, "terrane-admin"), [...flags, ...words.map(String)], { stdio: "pipe" }));
}

async function statusWith(players) {
  for (let tries = 0; tries < 600; tries++) {
    const status = fs.existsSync(path.join(folder, "admin.sock")) && admin("status");
    if (status && status.players === players) {
      return status;
    }
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  throw new Error(`the server never had ${players} players`);
}

function addBots(status, count, prefix) {
  launch("terrane-sim", "run", path.join(__dirname, "../bots/stroll.lua"), "--server", status.listen, "--bots", String(count),
    "--prefix", prefix, "--radius", count === 1 ? "2000" : "200", "--timeout", "3600");
}

async function setScene() {
  fs.writeFileSync(path.join(folder, "password"), `${PASSWORD}\n`);
  server = launch("terrane-server", "--data", folder, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0",
    "--http-password-file", path.join(folder, "password"));
  const status = await statusWith(0);
  addBots(status, BOTS, "bot");
  await statusWith(BOTS);
  for (let i = 2; i <= BOTS; i++) {
    admin("teleport", `bot-${i}`, Math.round(Math.cos(i * 2.4) * 230 * i), "ground", Math.round(Math.sin(i * 2.4) * 200 * i));
  }
  admin("set", "first-chest", "opened=true");
  admin("destroy", "first-tree");
  for (const [x, z, houses] of [[2500, -900, 30], [-1500, 1100, 6], [-2900, -1300, 2]]) {
    for (let i = 0; i < houses; i++) {
      admin("spawn", "house", x + (i % 6) * 16, "ground", z + Math.floor(i / 6) * 16);
    }
  }
  page = new Browser(path.join(folder, "profile"));
  children.push(page.process);
  await page.open(`http://operator:${PASSWORD}@${status.http}/`, 1400, 860);
  return status;
}

const shows = (selector, text) => page.until((where, part) => document.querySelector(where).innerText.includes(part), selector, text);

async function search(text) {
  await page.run(() => Object.assign(document.getElementById("query"), { value: "" }).focus());
  await page.enter(text);
}

async function goTo(x, z, zoom) {
  await page.run((hash) => (location.hash = hash), `#${x},${z},${zoom}`);
  await new Promise((resolve) => setTimeout(resolve, 300));
  await page.until(() => document.querySelector(".leaflet-tile") && !document.querySelector(".leaflet-tile:not(.leaflet-tile-loaded)"));
}

function pixelOf(x, z) {
  return page.run((east, south) => {
    const [centreX, centreZ, zoom] = location.hash.slice(1).split(",").map(Number);
    const box = document.getElementById("map").getBoundingClientRect();
    return [box.left + box.width / 2 + (east - centreX) * 2 ** zoom, box.top + box.height / 2 + (south - centreZ) * 2 ** zoom];
  }, x, z);
}

const groundIsShaded = () => page.until(() => [...document.querySelectorAll(".leaflet-tile")].every((tile) =>
  new Set(new Uint32Array(tile.getContext("2d").getImageData(0, 0, 256, 256).data.buffer)).size > 100));

// Waits for the overlay to have this colour somewhere, and gives a sum that changes when those pixels move.
const overlayHas = (colour, unlike) => page.until(([red, green, blue], old) => {
  const canvas = document.getElementById("overlay");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let sum = 0;
  for (let i = 0; i < data.length; i += 4) {
    sum += Math.hypot(data[i] - red, data[i + 1] - green, data[i + 2] - blue) < 8 ? i : 0;
  }
  return sum !== old && sum;
}, colour, unlike);

// With MAP_PICTURES set to a folder, for looking at each step.
async function keepPicture(name) {
  if (process.env.MAP_PICTURES) {
    fs.writeFileSync(path.join(process.env.MAP_PICTURES, `${name}.png`), await page.screenshot());
  }
}

const tests = {
  async "the ground is shaded, players move, and the figures are live"() {
    await shows("#link", "live");
    await shows("#figures", `Players\n${BOTS}`);
    await shows("#tick-summary", "p99");
    await shows("#phase-summary", "busy");
    await goTo(0, 0, -1);
    await groundIsShaded();
    const red = [232, 70, 60];
    await overlayHas(red, await overlayHas(red));
    await keepPicture("start");
  },

  async "clicks lead from a region to a cell to an object's base and diff"() {
    await goTo(0, 0, -3);
    await overlayHas([255, 44, 26]); // The heat of the largest region.
    await page.click(...await pixelOf(1000, 1800));
    await shows("#inspector", "1 diff ·");
    await keepPicture("region");
    await page.run(() => document.getElementById("show-players").click());
    await page.click(...await pixelOf(64, 64));
    await shows("#inspector", "chest\nchanged");
    await page.click(...await pixelOf(10, 4));
    await shows("#inspector table", ".opened\tfalse\ttrue");
    await page.run(() => document.getElementById("show-players").click());
    await groundIsShaded();
    await keepPicture("object");
  },

  async "search finds a name, an id and a place, and says what it cannot find"() {
    await search("first-tree");
    await shows("#inspector table", "destroyed\t–\ttrue");
    await search(admin("object", "first-rock").object.id);
    await shows("#inspector", "as the base has it");
    await search("nobody at all");
    await shows("#inspector .error", "no object has the id, name or account 'nobody at all'");
    await search("-999999000, 999990000");
    await shows("#inspector h3", "Cell -7812493 7812421");
    await goTo(-999990000, 999990000, -2);
    await groundIsShaded();
  },

  async "it pans by dragging and zooms out to the whole world"() {
    await goTo(0, 0, -21);
    await groundIsShaded();
    await keepPicture("whole");
    await goTo(0, 0, -6);
    await keepPicture("wide");
    await page.mouse("mousePressed", 900, 400);
    for (let x = 880; x >= 660; x -= 20) {
      await page.mouse("mouseMoved", x, 400, { buttons: 1 });
    }
    await page.mouse("mouseReleased", 660, 400);
    await page.until(() => Number(location.hash.slice(1).split(",")[0]) >= 200 * 64);
    await page.mouse("mouseWheel", 900, 400, { deltaX: 0, deltaY: -120 });
    await page.until(() => Number(location.hash.split(",")[2]) > -6);
  },

  async "a player's three rings of tiles are drawn"(status) {
    addBots(status, 1, "scout");
    await statusWith(BOTS + 1);
    admin("teleport", "scout-1", 300, "ground", -250);
    await shows("#figures", `Players\n${BOTS + 1}`);
    await search("scout-1");
    await shows("#inspector h3", "scout-1");
    await goTo(0, 0, -5);
    for (const colour of [[255, 229, 102], [95, 227, 255], [224, 168, 255]]) {
      await overlayHas(colour);
    }
    await keepPicture("rings");
    await goTo(200, 0, -3);
    await groundIsShaded();
    if (picture) {
      fs.writeFileSync(picture, await page.screenshot());
    }
  },

  async "a player's name stays text"(status) {
    addBots(status, 1, MARKUP);
    await search("");
    await shows("#inspector", `${MARKUP}-1`);
    await search(`${MARKUP}-1`);
    await shows("#inspector h3", `${MARKUP}-1`);
    assert.strictEqual(await page.run(() => document.querySelectorAll("img[src=x]").length), 0);
  },

  async "nothing failed, nothing was asked of another host, and looking stored nothing"(status) {
    assert.deepStrictEqual(page.errors, []);
    assert.deepStrictEqual(page.requests.filter((url) => new URL(url).host !== status.http), []);
    assert.strictEqual(admin("status").diffs, 40);
  },

  async "the server stops under an open map, which says so"() {
    server.kill();
    assert.deepStrictEqual(await once(server, "exit"), [0, null]);
    await shows("#link", "no answer");
  },
};

async function main() {
  try {
    const status = await setScene();
    for (const [name, test] of Object.entries(tests)) {
      await test(status);
      console.log(`ok: ${name}`);
    }
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
  const running = children.filter((child) => child.exitCode === null && child.signalCode === null);
  await Promise.all(running.map((child) => child.kill() && once(child, "exit")));
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
}

main();
