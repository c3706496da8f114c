// examples/rust, built and served as its README says.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { launchBrowser, openPage } from "../support/browser.js";
import { copyTrackedFiles } from "../support/checkout.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { root, startProcess } from "../support/processes.js";
import { ensureWasmPackTools } from "../support/wasm-pack.js";

const PODS = "/api/v1/namespaces/default/pods";
const pod = (name) => ({ metadata: { name }, spec: { containers: [{ name: "app", image: "nginx" }] } });

const read = (path) => readFileSync(join(root, path), "utf8");
const [build, serve] = /```sh\n(.*?)\n```/s.exec(read("examples/rust/README.md"))[1].split("\n");

test("the example's lock file has the wasm-bindgen that the tests install", () => {
  const version = (path) => /name = "wasm-bindgen"\s+version = "(.*)"/.exec(read(path))[1];
  assert.equal(version("examples/rust/Cargo.lock"), version("Cargo.lock"));
});

test("the Rust example shows live pods, and says when it cannot", async (t) => {
  await ensureWasmPackTools();
  const folder = join(copyTrackedFiles(), "examples/rust");
  // The checkout's, so that the dependencies are compiled once.
  const env = { ...process.env, CARGO_TARGET_DIR: resolve(root, process.env.CARGO_TARGET_DIR ?? "target") };
  const building = startProcess("sh", ["-c", build], { cwd: folder, env });
  assert.equal((await building.ended()).code, 0, building.output());

  const [plane, browser] = await Promise.all([startControlPlane(), launchBrowser()]);
  t.after(() => Promise.all([browser.close(), plane.stop()]));
  assert.equal(serve, "kubectl proxy --www=.");
  const proxy = await plane.startProxy({ args: [`--www=${folder}`] });
  await plane.request("POST", PODS, pod("web"));
  const page = await openPage(browser, proxy.staticUrl);
  const shows = (status, rows) =>
    eventually(async () => {
      assert.match(await page.textContent("#status"), status);
      assert.deepEqual(await page.locator("#pods td").allTextContents(), rows.flat());
    });
  await shows(/^Live/, [["default", "web", "Pending", ""]]);

  await plane.request("PATCH", `${PODS}/web/status`, { status: { phase: "Running" } });
  await shows(/^Live/, [["default", "web", "Running", ""]]);

  await proxy.kill();
  await shows(/out of date.*connection failed/, [["default", "web", "Running", ""]]);
  await plane.request("DELETE", `${PODS}/web`);
  await plane.request("POST", PODS, pod("db"));
  await proxy.start();
  await shows(/^Live/, [["default", "db", "Pending", ""]]);
  assert.deepEqual(page.errors, []);
});
