// What quiet watches cost a real cluster, at the default settings. It is slow because it waits for minutes.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startControlPlane } from "../support/control-plane.js";
import { startBalancer } from "./support/balancer.js";
import { startWatch } from "./support/node-client.js";
import { collection, newNamespace } from "./support/objects.js";
import { sharedWorld } from "./support/world.js";

const MINUTES = 3;

/** Writes to another kind ten times a second, as a cluster's leases do, and calls `look` each time. */
async function passTime(plane, look = () => {}) {
  const { namespace } = await newNamespace(plane);
  const secrets = collection(plane, `/api/v1/namespaces/${namespace}/secrets`);
  await secrets.add("busy");
  for (const end = Date.now() + MINUTES * 60_000; Date.now() < end; await sleep(100)) {
    await secrets.label("busy", { at: String(Date.now()) });
    await look();
  }
}

/** Watches two objects of `resource`, the first of which has just changed, while nothing more does. */
async function measure(t, plane, resource, options) {
  const { namespace } = await newNamespace(plane);
  const base = resource === "events" ? { involvedObject: { kind: "Pod", namespace, name: "web" } } : {};
  const objects = collection(plane, `/api/v1/namespaces/${namespace}/${resource}`, base);
  for (const name of ["a", "b"]) await objects.add(name, { labels: { app: "web" } });
  const balancer = await startBalancer(t, () => plane.url);
  const watch = await startWatch(t, { url: balancer.url }, resource, { namespace, ...options });
  await objects.label("a", { changed: "yes" });
  const states = new Set();
  await passTime(plane, () => states.add(watch.status.error?.message ?? watch.status.state));
  // The first list and the first watch are not renewals.
  const perMinute = (balancer.requests.length - 2) / MINUTES;
  const versions = new Set(
    balancer.requests.flatMap(({ purpose, query }) =>
      purpose === "watch" ? query.get("resourceVersion") : [],
    ),
  );
  const lists = balancer.count("list");
  t.diagnostic(
    `${perMinute.toFixed(1)} requests a minute, ${lists} lists, watches from ${versions.size} versions`,
  );
  assert.deepEqual([...states], ["live"]);
  return { perMinute, lists, versions: versions.size };
}

describe("quiet watches", { concurrency: true }, () => {
  const world = sharedWorld();
  let oldPlane;
  before(async () => {
    // The newer etcd is told to report its progress, and then even this server sends bookmarks.
    oldPlane = await startControlPlane({ oldServer: true, oldEtcd: true });
  });
  after(() => oldPlane?.stop());

  for (const options of [{}, { as: "table" }, { labelSelector: "app=web" }]) {
    it(`make about five requests a minute, and one list: ${JSON.stringify(options)}`, async (t) => {
      const { perMinute, lists } = await measure(t, world.plane, "configmaps", options);
      assert.ok(perMinute < 6 && lists === 1);
    });
  }

  it("of Events do not renew from one version for ever", async (t) => {
    assert.ok((await measure(t, world.plane, "events")).versions > 3);
  });

  it("with a selector are listed once on the oldest server", async (t) => {
    const { namespace } = await newNamespace(oldPlane, ["a", "b"]);
    const balancer = await startBalancer(t, () => oldPlane.url);
    const watch = await startWatch(t, { url: balancer.url }, "pods", { namespace, labelSelector: "!app" });
    await passTime(oldPlane);
    t.diagnostic(
      `${((balancer.requests.length - 2) / MINUTES).toFixed(1)} requests a minute, ${balancer.count("list")} lists`,
    );
    assert.deepEqual([balancer.count("list"), watch.status.state], [1, "live"]);
  });

  it("stay live behind a proxy that ends WebSockets with no close frame", async (t) => {
    const { namespace } = await newNamespace(world.plane, ["a", "b"]);
    const balancer = await startBalancer(t, () => world.plane.url);
    const page = await world.tab(t, balancer.url);
    await page.evaluate(async (namespace) => {
      const { connect } = await import("/static/dist/index.js");
      window.many = connect();
      const watch = (_, index) => window.many.watch("pods", { namespace, labelSelector: `!key-${index}` });
      await Promise.all(Array.from({ length: 30 }, watch).map(({ ready }) => ready));
    }, namespace);
    const [earlier, states] = [balancer.requests.length, []];
    await passTime(world.plane, async () => states.push(await page.evaluate(() => window.many.status.state)));
    await page.evaluate(() => window.many.close());
    const perMinute = (balancer.requests.length - earlier) / MINUTES;
    const notLive = states.filter((state) => state !== "live").length / states.length;
    t.diagnostic(
      `${perMinute.toFixed(0)} requests a minute, not live ${(100 * notLive).toFixed(0)}% of the time`,
    );
    assert.ok(balancer.requests.filter(({ websocket }) => websocket).length > 100);
    assert.ok(perMinute < 30 * 6 && notLive === 0);
  });
});
