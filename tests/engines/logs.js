import assert from "node:assert/strict";
import { it } from "node:test";
import { uniqueName } from "../e2e/support/objects.js";
import { QUICK } from "../e2e/support/probe.js";
import { eventually } from "../support/eventually.js";

/** Runs in the page: follows each pod's log. `seen()` then gives the state and the texts of each. */
async function follow(pods, connection) {
  const [{ connect }, { followLog }] = await Promise.all([
    import("kubetide"),
    import("/static/dist/logs.js"),
  ]);
  const cluster = connect(connection);
  const logs = pods.map((pod) => ({ log: followLog(cluster, { namespace: "default", pod }), texts: [] }));
  for (const { log, texts } of logs) log.on("lines", (lines) => texts.push(...lines.map(({ text }) => text)));
  window.seen = () => logs.map(({ log, texts }) => [log.status.state, ...texts]);
}

export function logs({ kubelet, open }) {
  async function followNew(t, count) {
    const names = Array.from({ length: count }, () => uniqueName("web"));
    const apps = await Promise.all(names.map(async (name) => (await kubelet.addPod({ name })).app));
    const { page, gateway } = await open(t);
    await page.evaluate(`(${follow})(${JSON.stringify(names)}, ${JSON.stringify(QUICK)})`);
    const allShow = (...expected) =>
      eventually(async () => assert.deepEqual(await page.evaluate("seen()"), Array(count).fill(expected)));
    return { apps, page, gateway, allShow };
  }

  it("gives each line once, as it is written, through an outage and a restart", async (t) => {
    const { apps, gateway, allShow } = await followNew(t, 1);
    const [app] = apps;
    await eventually(() => app.followers > 0);
    app.write("héllo 🌊");
    await allShow("live", "héllo 🌊");

    gateway.intercept = () => ({ status: 503 });
    gateway.cut();
    await allShow("stale", "héllo 🌊");
    app.write("last words");
    await app.restart();
    app.write("again");
    gateway.intercept = undefined;
    await allShow("live", "héllo 🌊", "last words", "again");
  });

  it("follows more logs than there are connections, and lets the page's own requests through", async (t) => {
    const { apps, page, allShow } = await followNew(t, 8);
    for (const app of apps) app.write("a");
    await allShow("live", "a");
    for (const app of apps) app.write("b");
    await allShow("live", "a", "b");
    assert.equal(await page.evaluate("fetch('/version').then(({ status }) => status)"), 200);
  });
}
