// Rust tests in a browser, by `wasm-pack test`.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensureWasmBindgen } from "../../scripts/tools/bindgen.js";
import { CHROMIUM_FLAGS, ensureDrivers, findChromium, findFirefox } from "../../scripts/tools/browsers.js";
import { ensureRust, ensureWasmPack } from "../../scripts/tools/rust.js";
import { root, startProcess, temporaryFolder } from "./processes.js";

/**
 * On a busy machine a driver may take long to start, and a test that computes keeps the page from answering it.
 * The defaults, of 5 to 30 seconds, would take either for a failure.
 */
const PATIENCE_SECONDS = 600;

/** Puts wasm-pack and what it runs on PATH. */
export async function ensureWasmPackTools() {
  await ensureRust();
  await ensureWasmBindgen();
  await ensureWasmPack();
}

function writeCapabilities(folder) {
  const path = join(folder, "webdriver.json");
  const args = [...CHROMIUM_FLAGS, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  const capabilities = {
    timeouts: { script: PATIENCE_SECONDS * 1000, pageLoad: PATIENCE_SECONDS * 1000 },
    "goog:chromeOptions": { binary: findChromium(), args },
    "moz:firefoxOptions": { binary: findFirefox() },
  };
  writeFileSync(path, JSON.stringify(capabilities));
  return path;
}

/**
 * Runs the test target `target` in `browser` ("chrome" or "firefox"), and fails `t` unless it passes. With no
 * `profile`, wasm-pack's `cargo build` and `cargo test` would each choose another, and compile everything twice.
 * `skipped` are parts of tests' names.
 */
export async function assertWasmPackPasses(t, { target, profile, browser, env = {}, skipped = [] }) {
  await ensureWasmPackTools();
  await ensureDrivers();
  const folder = temporaryFolder();
  const settings = {
    WASM_BINDGEN_TEST_TIMEOUT: String(PATIENCE_SECONDS),
    WASM_BINDGEN_TEST_DRIVER_TIMEOUT: String(PATIENCE_SECONDS),
    WASM_BINDGEN_TEST_WEBDRIVER_JSON: writeCapabilities(folder),
    // The drivers leave their browsers' profiles here.
    TMPDIR: folder,
  };
  const running = startProcess(
    "wasm-pack",
    [
      ...["test", "--headless", `--${browser}`, "--mode", "no-install"],
      ...["--test", target, "--profile", profile],
      ...["--", ...skipped.flatMap((name) => ["--skip", name])],
    ],
    { cwd: root, env: { ...process.env, ...settings, ...env } },
  );
  t.after(() => running.kill());
  assert.equal((await running.ended()).code, 0, running.output());
  assert.match(running.output(), /test result: ok\. [1-9]\d* passed/);
  t.diagnostic(/test result.*/.exec(running.output())[0]);
}
