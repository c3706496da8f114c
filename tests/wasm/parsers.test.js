// Runs main.rs with wasm-pack: the parsers as they ship, with SIMD.
import { test } from "node:test";
import { assertWasmPackPasses } from "../support/wasm-pack.js";

for (const browser of ["chrome", "firefox"]) {
  // Only the profile "test" is optimised, and these tests parse thousands of cases.
  test(`the SIMD parsers in ${browser}`, (t) =>
    assertWasmPackPasses(t, { target: "wasm", profile: "test", browser }));
}
