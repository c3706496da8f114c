// The system's own Chromium, Firefox and WebKit behind one face. Playwright drives only its own builds of the last
// two, so this speaks WebDriver.
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { CHROMIUM_FLAGS, findChromium, findFirefox } from "../../scripts/tools/browsers.js";
import { kubeTool } from "../../scripts/tools/kube.js";
import { systemProgram } from "../../scripts/tools/system.js";
import { freePort, startProcess, temporaryFolder } from "./processes.js";

/** WebDriver's codes for keys that have no character. */
export const KEYS = { backspace: "\uE003", enter: "\uE007", end: "\uE010", down: "\uE015" };
/** WebDriver's name for the member that identifies an element. */
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
const PATIENCE_MS = 180_000;

/** For each engine: its driver, the driver's flags, and what to ask of it. */
const DRIVERS = {
  Chromium: async () => {
    const args = ["--headless", ...CHROMIUM_FLAGS, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
    return {
      command: systemProgram("chromedriver"),
      capabilities: { "goog:chromeOptions": { binary: findChromium(), args } },
    };
  },
  Firefox: async () => ({
    command: await kubeTool("geckodriver"),
    flags: ["--websocket-port=0"],
    capabilities: { "moz:firefoxOptions": { binary: findFirefox(), args: ["-headless"] } },
  }),
  // WebKitGTK has no headless mode.
  WebKit: async () => ({ command: systemProgram("WebKitWebDriver"), needsDisplay: true }),
};
export const ENGINES = Object.keys(DRIVERS);

/** Starts one of `ENGINES`, and resolves with its `Session`. Call `close()` when done. */
export async function startEngine(engine) {
  const { command, flags = [], capabilities, needsDisplay } = await DRIVERS[engine]();
  // Profiles and caches go to a folder that is removed.
  const folder = temporaryFolder();
  const env = { ...process.env, HOME: folder, TMPDIR: folder, XDG_CACHE_HOME: folder };
  const display = needsDisplay ? await startDisplay() : undefined;
  if (display) Object.assign(env, { DISPLAY: display.name, GDK_BACKEND: "x11", NO_AT_BRIDGE: "1" });

  const port = await freePort();
  const driver = startProcess(command, [`--port=${port}`, ...flags], { env });
  const origin = `http://127.0.0.1:${port}`;
  await driver.until(() => send("GET", `${origin}/status`));
  const alwaysMatch = { ...capabilities, timeouts: { script: PATIENCE_MS, pageLoad: PATIENCE_MS } };
  const started = await send("POST", `${origin}/session`, { capabilities: { alwaysMatch } }).catch(
    (cause) => {
      throw new Error(`${engine} did not start:\n${driver.output()}`, { cause });
    },
  );
  const session = new Session(`${origin}/session/${started.sessionId}`, started.capabilities.browserVersion);
  session.close = async () => {
    // A browser's helpers may leave the driver's process group, so it is first asked to quit.
    await session.send("DELETE", "").catch(() => {});
    await driver.kill();
    await display?.stop();
  };
  await session.send("POST", "/window/rect", { width: 1200, height: 800 });
  return session;
}

async function startDisplay() {
  // It picks a free display, and prints its number once it is ready.
  const args = ["-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"];
  const server = startProcess(systemProgram("Xvfb"), args);
  const [number] = await server.until(() => /^\d+(?=\n)/m.exec(server.output()));
  return { name: `:${number}`, stop: () => server.kill("SIGTERM") };
}

async function send(method, url, body) {
  const response = await new Promise((resolve, reject) => {
    // A connection of its own, since a driver may close an idle one just as it is used again.
    request(url, { method, agent: false, headers: { "content-type": "application/json" } }, resolve)
      .on("error", reject)
      .end(JSON.stringify(body));
  });
  const { value } = await json(response);
  if (response.statusCode !== 200) throw new Error(`${method} ${url}: ${value.error}: ${value.message}`);
  return value;
}

/** One browser, whose commands go to its current tab. */
class Session {
  #url;

  constructor(url, version) {
    this.#url = url;
    this.version = version;
  }

  send(method, path, body) {
    return send(method, this.#url + path, body);
  }

  goto(url) {
    return this.send("POST", "/url", { url });
  }

  /** Resolves with the awaited value of an expression. It crosses as JSON, which the engines write alike. */
  async evaluate(expression) {
    const script = `return (async () => window.eval(arguments[0]))().then(
      (value) => JSON.stringify({ value }),
      (error) => JSON.stringify({ error: error + "\\n" + error?.stack }),
    )`;
    const { value, error } = JSON.parse(
      await this.send("POST", "/execute/sync", { script, args: [expression] }),
    );
    if (error) throw new Error(error);
    return value;
  }

  /** Clicks, with the mouse, the middle of the element that an expression gives. */
  async click(expression) {
    const origin = await this.send("POST", "/execute/sync", { script: `return ${expression}`, args: [] });
    if (!origin?.[ELEMENT]) throw new Error(`no element: ${expression}`);
    const actions = [
      { type: "pointerMove", origin, x: 0, y: 0 },
      { type: "pointerDown", button: 0 },
      { type: "pointerUp", button: 0 },
    ];
    await this.send("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
  }

  /** Presses each character of `keys` in turn. */
  async type(keys) {
    const actions = [...keys].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value })));
    await this.send("POST", "/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  async screenshot(path) {
    writeFileSync(path, await this.send("GET", "/screenshot"), "base64");
  }
}
