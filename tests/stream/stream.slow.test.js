// Runs main.rs with wasm-pack, against a real kube-apiserver.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { wasmPackTest } from "../../scripts/tools/wasm-pack.js";
import { startControlPlane } from "../support/control-plane.js";
import { root, startProcess } from "../support/processes.js";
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

async function passes(t, browser, place, skipped = []) {
  const { args, env } = await wasmPackTest("stream", [browser]);
  const skips = skipped.flatMap((name) => ["--skip", name]);
  const running = startProcess("wasm-pack", [...args, "--", ...skips], {
    cwd: root,
    env: { ...env, [place]: "1" },
  });
  t.after(() => running.kill());
  assert.equal((await running.ended()).code, 0, running.output());
  t.diagnostic(/test result.*/.exec(running.output())?.[0]);
  assert.match(running.output(), /test result: ok\. [1-9]\d+ passed/);
}

test("the Rust API in a page of Chromium", (t) => passes(t, "--chrome", "WASM_BINDGEN_USE_BROWSER"));

test("the Rust API in a Worker of Firefox", (t) =>
  passes(t, "--firefox", "WASM_BINDGEN_USE_DEDICATED_WORKER", ["restart", "falls_behind", "more_watches"]));
