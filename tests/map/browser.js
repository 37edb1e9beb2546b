// One page of a headless Chromium, driven through its DevTools protocol on a pipe.
"use strict";
const { spawn } = require("child_process");

const PATIENCE_MS = 60000;

class Browser {
  constructor(profile) {
    const flags = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-background-networking",
      "--disable-component-update", "--no-first-run", "--no-proxy-server", `--user-data-dir=${profile}`,
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    // Its sandbox refuses to run as root.
    const asRoot = process.getuid() === 0 ? ["--no-sandbox"] : [];
    this.process = spawn("chromium", [...flags, ...asRoot], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
    Object.assign(this, { waiting: new Map(), sent: 0, requests: [], errors: [] });
    let received = "";
    this.process.stdio[4].setEncoding("utf8").on("data", (piece) => {
      const messages = (received + piece).split("\0");
      received = messages.pop();
      messages.forEach((text) => this.receive(JSON.parse(text)));
    });
    this.process.on("exit", () => this.waiting.forEach(({ reject }) => reject(new Error("Chromium ended"))));
  }

  receive({ id, result, error, method, params }) {
    if (id) {
      const { resolve, reject } = this.waiting.get(id);
      this.waiting.delete(id);
      return error ? reject(new Error(error.message)) : resolve(result);
    }
    if (method === "Network.requestWillBeSent") {
      this.requests.push(params.request.url);
    } else if (method === "Runtime.exceptionThrown") {
      this.errors.push(JSON.stringify(params.exceptionDetails));
    } else if (method === "Log.entryAdded" && params.entry.level === "error") {
      this.errors.push(`${params.entry.text} ${params.entry.url}`);
    }
  }

  send(method, params = {}) {
    this.process.stdio[3].write(`${JSON.stringify({ id: ++this.sent, method, params, sessionId: this.sessionId })}\0`);
    return new Promise((resolve, reject) => this.waiting.set(this.sent, { resolve, reject }));
  }

  async open(url, width, height) {
    const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
    this.sessionId = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
    await Promise.all(["Network", "Runtime", "Log"].map((domain) => this.send(`${domain}.enable`)));
    await this.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    await this.send("Page.navigate", { url });
  }

  // Runs a function in the page.
  async run(work, ...values) {
    const expression = `(${work})(...${JSON.stringify(values)})`;
    return (await this.send("Runtime.evaluate", { expression, returnByValue: true })).result.value;
  }

  async until(work, ...values) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
      const value = await this.run(work, ...values);
      if (value) {
        return value;
      }
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    throw new Error(`never came true: ${work} ${JSON.stringify(values)}\n${this.errors.join("\n")}`);
  }

  mouse(type, x, y, more = {}) {
    return this.send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1, ...more });
  }

  async click(x, y) {
    await this.mouse("mousePressed", x, y);
    await this.mouse("mouseReleased", x, y);
  }

  async enter(text) {
    await this.send("Input.insertText", { text });
    await this.send("Input.dispatchKeyEvent", { type: "keyDown", key: "Enter", windowsVirtualKeyCode: 13, text: "\r" });
  }

  async screenshot() {
    return Buffer.from((await this.send("Page.captureScreenshot")).data, "base64");
  }
}

module.exports = { Browser };
