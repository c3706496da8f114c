// `related` on owner references that a garbage collector would not leave alone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { related } from "kubetide/kube";
import { eventually } from "../support/eventually.js";
import { serverFor, WIDGET_CRD } from "../testing/setup.js";
import { object, outline } from "./objects.js";

const FAILED = { status: { phase: "Failed", conditions: [{ type: "Failed", status: "True" }] } };

/** The ready tree of the first of `objects`. */
async function treeOf(t, objects, options, server) {
  server ??= await serverFor(t);
  const [root] = objects.map((one) => server.apply(one));
  const cluster = server.connect();
  const tree = related(cluster, root, options);
  await tree.ready;
  return { server, cluster, tree };
}

test("a cycle of owners ends where it would repeat, upward and downward", async (t) => {
  const cycle = [
    object("ConfigMap/a", ["ConfigMap/b", "ConfigMap/a"]),
    object("ConfigMap/b", ["ConfigMap/c"]),
    object("ConfigMap/c", ["ConfigMap/a"]),
  ];
  assert.equal(outline((await treeOf(t, cycle)).tree.root), "root a (owner b (owner c))");
  assert.equal(outline((await treeOf(t, cycle, { kinds: ["cm"] })).tree.root), "root a (owned c (owned b))");
});

test("an owner that is missing, replaced, malformed or of an unknown kind is a node that says so", async (t) => {
  const impostor = object("ConfigMap/replaced", [], { metadata: { uid: "another" } });
  const owners = ["ConfigMap/missing", "ConfigMap/replaced", "/nameless", "Widget/w"];
  const { server, cluster, tree } = await treeOf(t, [object("Secret/s", owners), impostor]);
  const reasons = tree.root.children.map(({ health }) => health.reason);
  assert.deepEqual(reasons.slice(0, 3), Array(3).fill("It does not exist."));
  assert.match(reasons[3], /no such kind/);
  server.apply(object("ConfigMap/missing"));
  await server.settled();
  assert.deepEqual(
    [tree.root.children[0].object.kind, tree.status.state, cluster.status.state],
    ["ConfigMap", "live", "live"],
  );
});

test("a custom resource finds the workloads that it owns, and not those with the same labels", async (t) => {
  const server = await serverFor(t);
  server.apply(WIDGET_CRD);
  const objects = [
    object("Widget/w"),
    object("Deployment/d", ["Widget/w"]),
    object("ReplicaSet/r", ["Deployment/d"]),
    object("Pod/p", ["ReplicaSet/r"], FAILED),
    object("Pod/stranger"),
    object("Service/own", ["Widget/w"], { spec: { selector: { app: "a" } } }),
    object("Service/outer", [], { spec: { selector: { app: "a" } } }),
    object("Service/empty", [], { spec: { selector: {} } }),
  ];
  const { root } = (await treeOf(t, objects, undefined, server)).tree;
  assert.equal(outline(root), "root w (owned d (owned r (owned p)), owned own, service outer)");
  assert.deepEqual([root.health.state, root.worst.state, root.worst.name], ["unknown", "failing", "p"]);
});

test("failures of earlier Jobs, and of a finished Job's earlier tries, are not carried upward", async (t) => {
  const job = (name, day, rest) =>
    object(`Job/${name}`, ["CronJob/c"], {
      metadata: { creationTimestamp: `2025-01-0${day}T00:00:00Z` },
      spec: { selector: { matchLabels: { app: "a" } } },
      ...rest,
    });
  const complete = { status: { conditions: [{ type: "Complete", status: "True" }] } };
  const objects = [
    object("CronJob/c"),
    job("z", 1, FAILED),
    job("y", 2, complete),
    object("Pod/p", ["Job/y"], FAILED),
  ];
  const { server, tree } = await treeOf(t, objects);
  assert.deepEqual([outline(tree.root), tree.root.worst.name], ["root c (owned y (owned p), owned z)", "c"]);
  server.apply(job("x", 3, FAILED));
  await eventually(() => assert.equal(tree.root.worst.name, "x"));
});

test("a tree is not live through an outage, and catches up after it", async (t) => {
  const set = object("ReplicaSet/r", [], { spec: { selector: { matchLabels: { app: "a" } } } });
  const { server, tree } = await treeOf(t, [set, object("Pod/old", ["ReplicaSet/r"])]);
  server.faults.refuse(500);
  server.remove(object("Pod/old"));
  server.apply(object("Pod/new", ["ReplicaSet/r"]));
  server.faults.compact();
  await eventually(() => assert.equal(tree.status.state, "stale"));
  const whileLive = new Set();
  tree.subscribe(({ root, status }) => status.state === "live" && whileLive.add(outline(root)));
  server.faults.clear();
  await server.settled();
  assert.deepEqual([...whileLive], ["root r (owned new)"]);
});

test("stop, an abort and closing the cluster each end every watch", async (t) => {
  const aborter = new AbortController();
  for (const end of [({ tree }) => tree.stop(), ({ cluster }) => cluster.close(), () => aborter.abort()]) {
    const opened = await treeOf(t, [object("Pod/p", ["ReplicaSet/r"])], { signal: aborter.signal });
    end(opened);
    opened.server.faults.refuse(500);
    await opened.server.settled();
    assert.deepEqual(
      [opened.tree.status.state, opened.cluster.status.behind, opened.tree.root.name],
      ["stopped", [], "p"],
    );
  }
  const cluster = (await serverFor(t)).connect();
  await assert.rejects(related(cluster, object("Pod/p"), { signal: aborter.signal }).ready, {
    code: "stopped",
  });
});

test("a bad argument throws, and names the cure", async (t) => {
  const cluster = (await serverFor(t)).connect();
  assert.throws(() => related(object("Pod/p")), /`cluster` must be/);
  assert.throws(() => related(cluster, { name: "p" }), /an entry's `object`/);
  assert.throws(
    () => related(cluster, object("Pod/p"), { kind: [] }),
    /`kind` is unknown in `options`. Did you mean `kinds`/,
  );
  assert.throws(() => related(cluster, object("Pod/p"), { kinds: "cm" }), /`kinds` must be a list/);
});
