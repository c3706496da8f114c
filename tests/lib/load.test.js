// What many watches cost a server together.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createTestServer } from "kubetide/testing";
import { fakeClock } from "../support/clock.js";
import { WIDGET_CRD } from "../testing/setup.js";
import { hearStates } from "./wire.js";

const namespaces = (length) => Array.from({ length }, (_, index) => `space-${index}`);

async function counted(t, options) {
  const server = await createTestServer();
  const { pass, restore } = fakeClock();
  t.after(() => {
    server.close();
    restore();
  });
  const paths = [];
  const fetch = (url, init) => {
    paths.push(new URL(url).pathname);
    return server.fetch(url, init);
  };
  return { server, paths, pass, cluster: server.connect({ fetch, ...options }) };
}

test("busy watches whose connections keep being reset share one rate of retries", async (t) => {
  const { server, paths, pass, cluster } = await counted(t);
  const watch = cluster.watch("pods", { namespace: namespaces(200) });
  hearStates(watch);
  await server.settled();
  const storm = async (rounds) => {
    for (let round = 0; round < rounds; round++) {
      await pass(250);
      for (const namespace of namespaces(200))
        server.apply({
          apiVersion: "v1",
          kind: "Pod",
          metadata: { name: "web", namespace },
          spec: { at: Date.now() },
        });
      await pass(250);
      server.faults.drop();
    }
  };
  // A watch's first setback is not held to the rate.
  await storm(1);
  cluster.retry();
  await server.settled();
  assert.equal(watch.status.state, "live");
  const [before, since] = [paths.length, Date.now()];
  server.faults.drop();
  await storm(4);
  // A burst of 20 retries and then ten a second, each of at most a check, a watch and its renewal.
  const [asked, allowed] = [paths.length - before, 3 * (20 + (Date.now() - since) / 100)];
  assert.ok(asked > 0 && asked <= allowed, `${asked} requests, of ${allowed}`);
  cluster.retry();
  await server.settled();
  assert.equal(watch.status.state, "live");
});

for (const [name, start] of Object.entries({
  "one watch of 50 namespaces": (cluster) => [cluster.watch("widgets", { namespace: namespaces(50) })],
  "50 watches": (cluster) => namespaces(50).map((namespace) => cluster.watch("widgets", { namespace })),
})) {
  for (const installed of [true, false]) {
    test(`${name} of a CRD that is ${installed ? "deleted" : "not installed"} cost the discovery of one`, async (t) => {
      const maxMs = 400;
      const { server, paths, pass, cluster } = await counted(t, { backoff: { maxMs } });
      if (installed) server.apply(WIDGET_CRD);
      const watches = start(cluster);
      watches.forEach(hearStates);
      await server.settled();
      server.remove(WIDGET_CRD);
      await pass(2 * maxMs);
      const [before, since] = [paths.length, Date.now()];
      await pass(20 * maxMs);
      const rounds = paths.slice(before).filter((path) => path === "/apis").length;
      assert.ok(rounds > 0 && rounds <= 2 + (Date.now() - since) / (maxMs / 2), `${rounds} rounds`);
      server.apply(WIDGET_CRD);
      await pass(20 * maxMs);
      assert.deepEqual(new Set(watches.map((watch) => watch.status.state)), new Set(["live"]));
    });
  }
}
