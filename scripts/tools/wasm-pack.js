// @ts-check
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../lib/process.js";
import { ensureWasmBindgen } from "./bindgen.js";
import { CHROMIUM_FLAGS, ensureDrivers, findChromium, findFirefox } from "./browsers.js";
import { ensureRust, ensureWasmPack } from "./rust.js";

/**
 * Installs what `wasm-pack test` needs, and gives its arguments and environment.
 * @param {string} name The test's folder in tests/.
 * @param {("--chrome" | "--firefox")[]} browsers
 * @param {"dev" | "test"} profile cargo's. Only "test" is optimised.
 */
export async function wasmPackTest(name, browsers, profile) {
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
  // These go to cargo, which wasm-pack runs twice. `cargo build` and `cargo test` would each choose
  // another profile, and compile everything twice.
  const forCargo = ["--test", name, "--profile", profile];
  return {
    args: ["test", "--headless", ...browsers, "--mode", "no-install", ...forCargo],
    env: { WASM_BINDGEN_TEST_TIMEOUT: "240", ...process.env, WASM_BINDGEN_TEST_WEBDRIVER_JSON: capabilities },
  };
}
