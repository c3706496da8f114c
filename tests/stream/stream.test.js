// Runs main.rs with wasm-pack, against a real kube-apiserver.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { startControlPlane } from "../support/control-plane.js";
import { root } from "../support/processes.js";
import { assertWasmPackPasses } from "../support/wasm-pack.js";
import { startGateway } from "./gateway.js";

let plane;
let gateway;

before(async () => {
  plane = await startControlPlane();
  gateway = await startGateway(plane);
  // The test runner serves the checkout.
  writeFileSync(join(root, "build/stream-gateway.txt"), gateway.url);
});

after(() => {
  gateway?.close();
  return plane?.stop();
});

const stream = { target: "stream", profile: "dev" };

test("the Rust API in a page of Chromium", (t) =>
  assertWasmPackPasses(t, { ...stream, browser: "chrome", env: { WASM_BINDGEN_USE_BROWSER: "1" } }));

test("the Rust API in a Worker of Firefox", (t) =>
  assertWasmPackPasses(t, {
    ...stream,
    browser: "firefox",
    env: { WASM_BINDGEN_USE_DEDICATED_WORKER: "1" },
    skipped: ["restart", "falls_behind", "more_watches"],
  }));
