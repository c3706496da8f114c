import assert from "node:assert/strict";
import { it } from "node:test";
import { findFirefox } from "../../../scripts/tools/browsers.js";
import { kubeTool } from "../../../scripts/tools/kube.js";
import { freePort, startProcess, temporaryFolder } from "../../support/processes.js";
import { newNamespace } from "../support/objects.js";
import { liveWatch, summary } from "../support/probe.js";

/** Playwright drives only its own build of Firefox, so this speaks WebDriver to the system's. */
async function openInFirefox(t, url) {
  const port = await freePort();
  const args = [`--port=${port}`, "--websocket-port=0", `--profile-root=${temporaryFolder()}`];
  const driver = startProcess(await kubeTool("geckodriver"), args);
  t.after(() => driver.kill());
  await driver.until(() => fetch(`http://127.0.0.1:${port}/status`));
  async function post(path, body) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const { value } = await response.json();
    assert.ok(response.ok, value?.message);
    return value;
  }
  const alwaysMatch = { "moz:firefoxOptions": { binary: findFirefox(), args: ["-headless"] } };
  const { sessionId } = await post("/session", { capabilities: { alwaysMatch } });
  await post(`/session/${sessionId}/url`, { url });
  return {
    evaluate: (expression) =>
      post(`/session/${sessionId}/execute/sync`, {
        script: "return window.eval(arguments[0])",
        args: [expression],
      }),
  };
}

export function firefox(world) {
  it("follows a cluster with more watches than connections, through a break", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["old"]);
    const gateway = await world.gateway(t);
    gateway.gzipsWatches = true;
    const page = await openInFirefox(t, `${gateway.url}/static/tests/support/blank.html`);
    const watches = [];
    for (let index = 0; index < 8; index++) {
      watches.push(await liveWatch(page, "pods", { namespace, labelSelector: `not-${index}!=x` }));
    }
    gateway.cut();
    await pods.add("new");
    for (const watch of watches) assert.deepEqual(summary(await watch.takeEvents(1)), ["ADDED new"]);
    await pods.add("newer");
    for (const watch of watches) assert.deepEqual(summary(await watch.takeEvents(1)), ["ADDED newer"]);
    await watches.at(-1).equalsKubectl(world.plane, "pods", "-n", namespace);
  });
}
