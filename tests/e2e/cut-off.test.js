// Two API servers on one etcd. One loses its link to it, and goes on serving watches from its cache.
import assert from "node:assert/strict";
import { it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { roundRobin, startBalancer } from "./support/balancer.js";
import { startWatch, untilLive } from "./support/node-client.js";
import { collection, newNamespace } from "./support/objects.js";

const staleAfterMs = 6000;
/** The manual's: `staleAfterMs`, and a third more, which is at least 5 s. */
const BOUND_MS = staleAfterMs + 5000;

it("is not live for long behind a server that is cut off from etcd, however requests are routed", async (t) => {
  const plane = await startControlPlane();
  t.after(() => plane.stop());
  const second = await plane.addApiServer();
  const { namespace, configMaps } = await newNamespace(plane);
  const involvedObject = { kind: "Pod", namespace, name: "web" };
  const events = collection(plane, `/api/v1/namespaces/${namespace}/events`, { involvedObject });
  // Only "b" changes, so neither the first object nor the count gives anything away.
  for (const objects of [configMaps, events])
    for (const name of ["a", "b"]) await objects.add(name, { labels: { app: "web", step: "0" } });

  const routings = {
    "one server": () => () => second.url,
    "round robin": () => roundRobin(plane.url, second.url),
    "round robin, the other way": () => roundRobin(second.url, plane.url),
    "only watches to it": () => (purpose) => (purpose === "watch" ? second.url : plane.url),
  };
  const cases = [];
  for (const [routing, chooser] of Object.entries(routings)) {
    for (const [resource, labelSelector] of [["configmaps"], ["configmaps", "app=web"], ["events"]]) {
      // The manual's escape: Events have no bookmark and no watch cache to give the server away.
      if (resource === "events" && routing === "only watches to it") continue;
      const { url } = await startBalancer(t, chooser());
      const connection = { url, staleAfterMs, backoff: { maxMs: 1000 } };
      const watch = await startWatch(t, connection, resource, { namespace, labelSelector });
      cases.push({ name: `${routing}: ${resource} ${labelSelector ?? ""}`, watch, worstMs: 0 });
    }
  }
  const stepOf = (watch) => Number(watch.get("b", namespace).metadata.labels.step);

  second.etcdLink.cut();
  /** When each step had been replaced by the next. */
  const replacedAt = [];
  for (const began = Date.now(); Date.now() < began + 2.5 * BOUND_MS; await sleep(250)) {
    const step = String(replacedAt.length + 1);
    await Promise.all([configMaps, events].map((objects) => objects.label("b", { step })));
    const now = Date.now();
    replacedAt.push(now);
    for (const one of cases.filter(({ watch }) => watch.status.state === "live"))
      one.worstMs = Math.max(one.worstMs, now - (replacedAt[stepOf(one.watch)] ?? now));
  }
  for (const { name, worstMs } of cases) t.diagnostic(`${name}: live while ${worstMs} ms behind`);
  assert.deepEqual(
    cases.filter(({ worstMs }) => worstMs > BOUND_MS).map(({ name }) => name),
    [],
  );
  assert.equal(cases[0].watch.status.state, "stale");

  second.etcdLink.mend();
  for (const { watch } of cases) {
    await eventually(() => stepOf(watch) === replacedAt.length, { timeoutMs: 90_000 });
    await untilLive(watch);
  }
});
