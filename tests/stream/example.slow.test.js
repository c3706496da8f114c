// examples/rust, built and served as its README says. It is slow because k8s-openapi is large.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ensureWasmBindgen } from "../../scripts/tools/bindgen.js";
import { ensureRust, ensureWasmPack } from "../../scripts/tools/rust.js";
import { launchBrowser, openPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { root, startProcess } from "../support/processes.js";

const folder = join(root, "examples/rust");
const PODS = "/api/v1/namespaces/default/pods";
const pod = (name) => ({ metadata: { name }, spec: { containers: [{ name: "app", image: "nginx" }] } });

async function build() {
  await ensureRust();
  await ensureWasmBindgen();
  await ensureWasmPack();
  // For the version of wasm-bindgen that is installed.
  copyFileSync(join(root, "Cargo.lock"), join(folder, "Cargo.lock"));
  const running = startProcess("wasm-pack", ["build", "--target", "web", "--dev", "--mode", "no-install"], {
    cwd: folder,
  });
  assert.equal((await running.ended()).code, 0, running.output());
}

test("the Rust example shows live pods, and says when it cannot", async (t) => {
  await build();
  const [plane, browser] = await Promise.all([startControlPlane(), launchBrowser()]);
  t.after(() => Promise.all([browser.close(), plane.stop()]));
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
