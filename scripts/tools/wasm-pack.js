// @ts-check
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../lib/process.js";
import { ensureWasmBindgen } from "./bindgen.js";
import { CHROMIUM_FLAGS, ensureDrivers, findChromium, findFirefox } from "./browsers.js";
import { ensureRust, ensureWasmPack } from "./rust.js";

/**
 * cargo's arguments for each test that runs in a browser. Only the profile "test" is optimised. With none
 * named, wasm-pack's `cargo build` and `cargo test` would each choose another, and compile everything twice.
 */
const BROWSER_TESTS = {
  wasm: ["--test", "wasm", "--profile", "test"],
  stream: ["--test", "stream", "--profile", "dev"],
};

/**
 * Installs what `wasm-pack test` needs, and gives its arguments and environment.
 * @param {keyof typeof BROWSER_TESTS} name
 * @param {("--chrome" | "--firefox")[]} browsers
 */
export async function wasmPackTest(name, browsers) {
  await ensureRust();
  await ensureWasmBindgen();
  await ensureWasmPack();
  await ensureDrivers();
  // Written on each run, since it depends on where the browsers are and on who runs them.
  const capabilities = join(root, "build/webdriver.json");
  const flags = [...CHROMIUM_FLAGS, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  mkdirSync(join(root, "build"), { recursive: true });
  writeFileSync(
    capabilities,
    JSON.stringify({
      "goog:chromeOptions": { binary: findChromium(), args: flags },
      "moz:firefoxOptions": { binary: findFirefox() },
    }),
  );
  return {
    args: ["test", "--headless", ...browsers, "--mode", "no-install", ...BROWSER_TESTS[name]],
    env: { WASM_BINDGEN_TEST_TIMEOUT: "240", ...process.env, WASM_BINDGEN_TEST_WEBDRIVER_JSON: capabilities },
  };
}
