// Live things that are made of parts, and the cluster that holds them all.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { problems, related } from "kubetide/kube";
import { followLog } from "kubetide/logs";
import { groupBy, merge } from "kubetide/query";
import { eventually } from "../support/eventually.js";
import { pod, serverFor } from "../testing/setup.js";

const summary = ({ state, reason }) => [state, reason].filter(Boolean).join(" ");
const soon = (check) => eventually(check, { intervalMs: 2 });

test("with one part live and one refused or failed, a list of namespaces and a merge say the same", async (t) => {
  for (const maxRetries of [Infinity, 0]) {
    const server = await serverFor(t);
    server.faults.refuse(403, { namespace: "b" });
    const cluster = server.connect({ backoff: { maxRetries } });
    const both = cluster.watch("pods", { namespace: ["a", "b"] });
    both.on("error", () => {});
    const [a, b] = ["a", "b"].map((namespace) => cluster.watch("pods", { namespace }));
    const merged = merge({ a, b });
    await Promise.all([both.ready, merged.ready, server.settled()]);
    assert.deepEqual([both.status, merged.status].map(summary), ["stale refused", "stale refused"]);
  }
});

test("a merge is behind while a member is paused or stopped, and stopped only once all are", async (t) => {
  const server = await serverFor(t);
  const cluster = server.connect();
  const [pods, nodes] = [cluster.watch("pods"), cluster.watch("nodes")];
  const merged = merge({ pods, nodes });
  const heard = [];
  await server.settled();
  merged.subscribe(({ status, size }) => heard.push(`${summary(status)} ${size}`));
  for (const step of [nodes.pause, nodes.resume, nodes.stop]) {
    step.call(nodes);
    await server.settled();
  }
  assert.ok(heard.includes("stale behind 0") && heard.lastIndexOf("live 0") > 0);
  server.apply(pod("web"));
  await server.settled();
  pods.stop();
  assert.deepEqual(heard.slice(-2), ["stale behind 1", "stopped 1"]);
});

for (const kind of ["ingresses.networking", "Ingress", "ing.v1.networking.k8s.io"]) {
  test(`a tree leaves out "${kind}" while it is refused, and no longer`, async (t) => {
    const server = await serverFor(t);
    const root = server.apply(pod("web"));
    const ownerReferences = [{ apiVersion: "v1", kind: "Pod", name: "web", uid: root.metadata.uid }];
    server.apply({
      apiVersion: "networking.k8s.io/v1",
      kind: "Ingress",
      metadata: { name: "in", ownerReferences },
    });
    const cluster = server.connect({ backoff: { initialMs: 1, maxMs: 20 } });
    const reasons = new Set();
    cluster.on("status", ({ reason }) => reasons.add(reason));
    server.faults.refuse(403, { resource: "ingresses" });
    const tree = related(cluster, root, { kinds: [kind] });
    const shown = () => [
      summary(tree.status),
      tree.refused.length,
      tree.root.children.map(({ name }) => name),
    ];
    await tree.ready;
    await soon(() => assert.deepEqual([shown(), [...reasons]], [["live", 1, []], [undefined]]));
    server.faults.clear();
    await soon(() => assert.deepEqual(shown(), ["live", 0, ["in"]]));
    server.faults.refuse(403, { resource: "ingresses" });
    server.faults.drop();
    await soon(() => assert.deepEqual(shown(), ["live", 1, []]));
  });
}

test("problems rejects ready if every kind is refused, also when the cluster had just read them", async (t) => {
  const server = await serverFor(t);
  const cluster = server.connect();
  const earlier = problems(cluster);
  await server.settled();
  server.faults.refuse(403);
  server.faults.drop();
  await server.settled();
  assert.equal(earlier.status.reason, "refused");
  let outcome;
  problems(cluster).ready.catch((error) => (outcome = error.code));
  await server.settled();
  assert.equal(outcome, "forbidden");
});

test("settled() waits for a query that takes many slices", async (t) => {
  const server = await serverFor(t);
  server.apply(Array.from({ length: 2000 }, (_, i) => pod(`pod-${i}`)));
  const slowKey = () => {
    for (const end = performance.now() + 0.1; performance.now() < end; );
    return "all";
  };
  const pods = server.connect().watch("pods");
  await server.settled();
  let isReady = false;
  groupBy(pods, slowKey).ready.then(() => (isReady = true));
  await server.settled();
  assert.equal(isReady, true);
});

test("a query on a quiet watch becomes ready under fake timers that replace queueMicrotask", async (t) => {
  const server = await serverFor(t);
  const pods = server.connect().watch("pods");
  await server.settled();
  const faked = t.mock.method(globalThis, "queueMicrotask", () => {});
  let isReady = false;
  groupBy(pods, "status.phase").ready.then(() => (isReady = true));
  await setImmediate();
  faked.mock.restore();
  assert.equal(isReady, true);
});

test("cluster.subscribe gives the status at once and after each change, and survives a throw", async (t) => {
  const reported = t.mock.method(console, "error", () => {});
  const server = await serverFor(t);
  const cluster = server.connect();
  const heard = [];
  cluster.subscribe(() => assert.fail("thrown on purpose"));
  cluster.subscribe(({ state }) => heard.push(state));
  assert.deepEqual([heard, reported.mock.callCount()], [["live"], 1]);
  cluster.watch("pods");
  await server.settled();
  cluster.close();
  await server.settled();
  assert.deepEqual([heard[1], ...heard.slice(-2)], ["connecting", "live", "stopped"]);
});

test("once one watch gets through an outage, the others and the logs do not sit out their waits", async (t) => {
  const server = await serverFor(t);
  server.apply(pod("web", {}, { spec: { containers: [{ name: "app" }] } }));
  server.faults.refuse(503);
  const cluster = server.connect({ backoff: { initialMs: 600_000 } });
  const things = [
    cluster.watch("pods"),
    cluster.watch("nodes"),
    followLog(cluster, { namespace: "default", pod: "web" }),
  ];
  for (const thing of things) thing.subscribe(() => {});
  const [first] = things;
  await soon(() => things.every(({ status }) => status.retryAt > Date.now() + 60_000));
  first.retry();
  await soon(() => first.status.attempt === 2);
  server.faults.clear();
  first.retry();
  await soon(() => things.every(({ status }) => status.state === "live"));
});
