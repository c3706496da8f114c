// `related` on a real API server, with the real controller manager and scheduler.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { connect } from "kubetide";
import { related } from "kubetide/kube";
import { startControlPlane } from "../support/control-plane.js";
import { startControllers } from "../support/controllers.js";
import { eventually } from "../support/eventually.js";

const CORE = "/api/v1/namespaces/default";
const DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments";
let plane;
let controllers;
let web;

const createDeployment = (name, replicas) => {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: "app", image: "app:1" }] } };
  return plane.request("POST", DEPLOYMENTS, {
    metadata: { name },
    spec: { replicas, selector: { matchLabels: labels }, template },
  });
};
const createService = (name, selector) =>
  plane.request("POST", `${CORE}/services`, {
    metadata: { name },
    spec: { selector, ports: [{ port: 80 }] },
  });

before(async () => {
  plane = await startControlPlane();
  controllers = await startControllers(plane);
  web = await createDeployment("web", 2);
  await Promise.all([
    createService("web", { app: "web" }),
    createService("other", { app: "x" }),
    createService("bare"),
  ]);
  await eventually(
    async () => (await plane.request("GET", `${DEPLOYMENTS}/web`)).status.availableReplicas === 2,
    { timeoutMs: 90_000 },
  );
});

after(async () => {
  await controllers?.stop();
  await plane?.stop();
});

/** A cluster that records the URLs it asks for. */
function open(t, url = plane.url) {
  const urls = [];
  const cluster = connect({
    url,
    fetch: (target, init) => urls.push(new URL(target)) && fetch(target, init),
  });
  t.after(() => cluster.close());
  return { cluster, urls };
}

const outline = ({ relation, kind, health, children }, indent = "") => [
  `${indent}${relation} ${kind} ${health.state}`,
  ...children.flatMap((child) => outline(child, `${indent}  `)),
];

async function loaded(cluster, object) {
  const tree = related(cluster, object);
  await tree.ready;
  return tree;
}

test("a Deployment's tree is whole when ready, from one narrow watch for each kind, which trees share", async (t) => {
  const { cluster, urls } = open(t);
  const [tree] = await Promise.all([loaded(cluster, web), loaded(cluster, web)]);
  assert.deepEqual(outline(tree.root), [
    "root Deployment ok",
    "  owned ReplicaSet ok",
    "    owned Pod ok",
    "    owned Pod ok",
    "  service Service ok",
  ]);
  const lists = urls.filter(
    ({ searchParams }) => !searchParams.has("watch") && searchParams.get("limit") !== "1",
  );
  const described = lists.map(
    ({ pathname, searchParams: query }) =>
      `${pathname} ${query.get("labelSelector") ?? query.get("fieldSelector")}`,
  );
  assert.deepEqual(described.sort(), [
    `${CORE}/pods app=web`,
    `${CORE}/services null`,
    `${DEPLOYMENTS} metadata.name=web`,
    "/apis/apps/v1/namespaces/default/replicasets app=web",
    "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices null",
  ]);
});

test("a pod has its owners, its node and its Service, and takes its node's trouble", async (t) => {
  const { cluster } = open(t);
  const pods = cluster.watch("pods", { labelSelector: "app=web", as: "metadata" });
  await pods.ready;
  const tree = await loaded(cluster, pods.list()[0]);
  assert.deepEqual(outline(tree.root), [
    "root Pod ok",
    "  owner ReplicaSet ok",
    "    owner Deployment ok",
    "  node Node ok",
    "  service Service ok",
  ]);
  const setPressure = (status) => {
    const conditions = [
      { type: "Ready", status: "True" },
      { type: "DiskPressure", status },
    ];
    return plane.request("PATCH", "/api/v1/nodes/node-1/status", { status: { conditions } });
  };
  const service = tree.root.children.at(-1);
  t.after(() => setPressure("False"));
  await setPressure("True");
  await eventually(() => assert.equal(tree.root.children[0].children[0].worst.name, "node-1"));
  assert.deepEqual([tree.root.health.state, tree.root.worst.state], ["ok", "failing"]);
  assert.equal(tree.root.children.at(-1), service, "an unchanged node keeps its identity");
});

test("a Service has the pods that it selects, and none without a selector; a Node has its pods", async (t) => {
  const { cluster, urls } = open(t);
  const named = (kind, name, namespace) =>
    loaded(cluster, { apiVersion: "v1", kind, metadata: { name, namespace } });
  assert.deepEqual(outline((await named("Service", "bare", "default")).root), ["root Service unknown"]);
  assert.ok(!urls.some(({ pathname }) => pathname.endsWith("/pods")));
  assert.deepEqual(outline((await named("Service", "web", "default")).root), [
    "root Service ok",
    "  selected Pod ok",
    "  selected Pod ok",
  ]);
  assert.deepEqual(outline((await named("Node", "node-1")).root), [
    "root Node ok",
    "  hosted Pod ok",
    "  hosted Pod ok",
  ]);
});

test("a Deployment says which pod fails and why, recovers, and is seen to go", async (t) => {
  const tree = await loaded(open(t).cluster, await createDeployment("api", 1));
  let root;
  tree.subscribe((state) => {
    root = state.root;
  });
  const setImage = (image) =>
    plane.request("PATCH", `${DEPLOYMENTS}/api`, {
      spec: { template: { spec: { containers: [{ name: "app", image }] } } },
    });
  await eventually(() => assert.equal(root.worst.state, "ok"));
  await setImage("app:missing");
  await eventually(() => assert.equal(root.worst.state, "failing"));
  const { items } = await plane.request("GET", `${CORE}/pods?labelSelector=app=api`);
  const broken = items.find(({ spec }) => spec.containers[0].image === "app:missing");
  assert.deepEqual([root.worst.kind, root.worst.name], ["Pod", broken.metadata.name]);
  assert.match(root.worst.reason, /ImagePullBackOff.*app:missing/);
  await setImage("app:2");
  await eventually(() =>
    assert.deepEqual([root.worst.state, root.worst.name, root.children.length], ["ok", "api", 3]),
  );
  await plane.request("DELETE", `${DEPLOYMENTS}/api`);
  await eventually(() =>
    assert.deepEqual([outline(root), root.object], [["root Deployment unknown"], undefined]),
  );
  assert.equal(root.health.reason, "It does not exist.");
});

test("kinds that the user may not read are left out, spoil no status, and come when allowed", async (t) => {
  const grant = async (resource) => {
    await plane.kubectl(["create", "role", resource, "--verb=list,watch", `--resource=${resource}`]);
    await plane.kubectl(["create", "rolebinding", resource, `--role=${resource}`, "--user=alice"]);
  };
  const [proxy] = await Promise.all([
    plane.startProxy({ user: "alice" }),
    grant("deployments"),
    grant("replicasets"),
  ]);
  const { cluster } = open(t, proxy.url);
  const reasons = new Set();
  cluster.on("status", ({ reason }) => reasons.add(reason));
  const tree = await loaded(cluster, web);
  assert.deepEqual(outline(tree.root), ["root Deployment ok", "  owned ReplicaSet ok"]);
  assert.deepEqual(tree.refused.map(({ resource, code }) => `${resource} ${code}`).sort(), [
    "Pod forbidden",
    "Service forbidden",
  ]);
  await eventually(() => assert.deepEqual([tree.status.state, cluster.status.state], ["live", "live"]));
  assert.deepEqual([...reasons], [undefined]);
  await grant("pods");
  await eventually(() =>
    assert.deepEqual([tree.root.children[0].children.length, tree.refused.length], [2, 1]),
  );
  const node = related(cluster, { apiVersion: "v1", kind: "Node", metadata: { name: "node-1" } });
  await assert.rejects(node.ready, { code: "forbidden" });
  await eventually(() => assert.equal(node.status.reason, "refused"));
});
