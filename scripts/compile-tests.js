// @ts-check
// Compiles what the Rust suites need, at the lowest priority. test.js runs it beside the other suites.
import { constants, setPriority } from "node:os";
import { main, run } from "./lib/process.js";
import { ensureWasmBindgen } from "./tools/bindgen.js";
import { ensureRust, NATIVE_TESTS } from "./tools/rust.js";
import { BROWSER_TESTS } from "./tools/wasm-pack.js";

await main(async () => {
  setPriority(constants.priority.PRIORITY_LOW);
  await ensureRust();
  await ensureWasmBindgen();
  await run("cargo", [...NATIVE_TESTS, "--no-run"]);
  for (const selection of Object.values(BROWSER_TESTS)) {
    await run("cargo", ["test", "--no-run", "--target", "wasm32-unknown-unknown", ...selection]);
  }
});
