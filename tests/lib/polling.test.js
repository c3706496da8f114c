import assert from "node:assert/strict";
import { test } from "node:test";
import { pod, serverFor } from "../testing/setup.js";
import { hear, hearStates, soon } from "./wire.js";

const usage = (name, cpu) => ({
  apiVersion: "metrics.k8s.io/v1beta1",
  kind: "NodeMetrics",
  metadata: { name },
  usage: { cpu },
});

test("metrics are polled, and each difference is an event", async (t) => {
  const server = await serverFor(t);
  server.apply([usage("a", "1"), usage("b", "1"), usage("same", "1")]);
  const logs = [];
  const watch = server
    .connect({ log: ({ message }) => logs.push(message) })
    .watch("nodes.metrics.k8s.io", { pollMs: 50, initial: false });
  const [heard, states] = [hear(watch), hearStates(watch)];
  await watch.ready;
  assert.equal(watch.status.pollMs, 50);
  server.remove(usage("a"));
  server.apply([usage("b", "2"), usage("c", "1")]);
  await soon(() => assert.deepEqual(heard, ["DELETED a", "MODIFIED b", "ADDED c"]));
  assert.deepEqual([watch.get("b").usage.cpu, states], ["2", ["connecting", "syncing", "live"]]);
  assert.doesNotMatch(String(logs), /watch=/, "discovery says that it has no watch");

  server.faults.refuse(503);
  await soon(() => assert.deepEqual([watch.status.state, watch.status.reason], ["stale", "reconnecting"]));
  server.faults.clear();
  await soon(() => watch.status.state === "live");
});

test("a kind that can be watched is not polled", async (t) => {
  const server = await serverFor(t);
  const watch = server.connect().watch("pods", { pollMs: 3_600_000 });
  await watch.ready;
  server.apply(pod("web"));
  await soon(() => watch.size === 1);
  assert.equal("pollMs" in watch.status, false);
});

test("without pollMs, the error names it", async (t) => {
  const server = await serverFor(t);
  server.apply(usage("a", "1"));
  server.faults.refuse(403, { resource: "pods", verb: "watch" });
  const cluster = server.connect();
  for (const resource of [
    "nodes.metrics.k8s.io",
    { group: "metrics.k8s.io", version: "v1beta1", plural: "nodes" },
    "pods",
  ]) {
    const watch = cluster.watch(resource);
    assert.match((await new Promise((resolve) => watch.on("error", resolve))).message, /set `pollMs`/i);
  }
});
