import assert from "node:assert/strict";
import { it } from "node:test";
import { collection, customResource, grantPods, newNamespace, uniqueName } from "../support/objects.js";
import { liveWatch, QUICK, summary } from "../support/probe.js";

/** Writes through `cluster.fetch`, and gives what the watch shows when `reached` resolves. */
function writeAndWait(probe, method, path, body) {
  return probe.run(
    async ({ cluster, watch, replayed }, { method, path, body }) => {
      const headers = { "content-type": "application/merge-patch+json" };
      const reply = await cluster.fetch(path, { method, headers, body: JSON.stringify(body) });
      await watch.reached(await reply.json(), { signal: AbortSignal.timeout(20_000) });
      return [...replayed.values()].map(({ metadata, data, spec }) =>
        [metadata.name, data?.a ?? spec?.replicas].join(" ").trim(),
      );
    },
    { method, path, body },
  );
}

const MERGE = "application/merge-patch+json";
const accepting = (as) => ({ accept: `application/json;as=${as};g=meta.k8s.io;v=v1` });
const LABEL = { metadata: { labels: { a: "b" } } };
const RELEASE = { metadata: { finalizers: null } };
const HELD = { metadata: { finalizers: ["example.com/hold"] } };

/** What the object "a" is before a write. */
const held = (objects) => objects.patch("a", HELD);
const terminating = (objects) => held(objects).then(() => objects.remove("a"));
const scheduled = (pods) => pods.post("a/binding", { metadata: { name: "a" }, target: { name: "node" } });

const replaced = (more) => (object) => ({ ...object, metadata: { ...object.metadata, ...more } });
const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: "a" } };
const applied = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data: { a: "b" } };
const type = (name) => ({ "content-type": `application/${name}` });

/** `[name, resource, request, { body, headers, before, changes }]`. The objects "a" and "b" exist. */
const WRITES = [
  ["a create", "configmaps", "POST ", { body: { metadata: { name: "c" } } }],
  ["an update", "configmaps", "PUT /a", { body: replaced(LABEL.metadata) }],
  ["a merge patch", "configmaps", "PATCH /a", { body: LABEL }],
  ["a strategic patch", "pods", "PATCH /a", { body: LABEL, headers: type("strategic-merge-patch+json") }],
  [
    "a JSON patch",
    "configmaps",
    "PATCH /a",
    { body: [{ op: "add", path: "/data", value: { a: "b" } }], headers: type("json-patch+json") },
  ],
  [
    "an apply",
    "configmaps",
    "PATCH /a?fieldManager=test",
    { body: applied, headers: type("apply-patch+yaml") },
  ],
  ["a patch that changes nothing", "configmaps", "PATCH /a", { body: {}, changes: false }],
  [
    "a dry run of a create",
    "configmaps",
    "POST ?dryRun=All",
    { body: { metadata: { name: "c" } }, changes: false },
  ],
  ["a dry run of a patch", "configmaps", "PATCH /a?dryRun=All", { body: LABEL, changes: false }],
  ["a dry run of a delete", "pods", "DELETE /a?dryRun=All", { changes: false }],
  ["a dry run of a collection's delete", "configmaps", "DELETE ?dryRun=All", { changes: false }],
  ["a status", "pods", "PATCH /a/status", { body: { status: { message: "a" } } }],
  ["a Scale", "replicationcontrollers", "PATCH /a/scale", { body: { spec: { replicas: 3 } } }],
  ["a Binding", "pods", "POST /a/binding", { body: { metadata: { name: "a" }, target: { name: "node" } } }],
  ["a delete that answers with a Status", "configmaps", "DELETE /a"],
  ["a delete that answers with the object", "serviceaccounts", "DELETE /a"],
  ["a pod's delete with no grace", "pods", "DELETE /a"],
  ["a pod's delete with grace", "pods", "DELETE /a", { before: scheduled }],
  [
    "a delete that ends the grace",
    "pods",
    "DELETE /a?gracePeriodSeconds=0",
    { before: (pods) => scheduled(pods).then(() => pods.remove("a")) },
  ],
  ["a delete that a finalizer holds up", "configmaps", "DELETE /a", { before: held }],
  ["a delete in the foreground", "configmaps", "DELETE /a?propagationPolicy=Foreground"],
  ["a patch of the last finalizer", "configmaps", "PATCH /a", { body: RELEASE, before: terminating }],
  [
    "an update of the last finalizer",
    "pods",
    "PUT /a",
    { body: replaced({ finalizers: [] }), before: terminating },
  ],
  ["a custom resource's last finalizer", "things", "PATCH /a", { body: RELEASE, before: terminating }],
  [
    "the last finalizer, as metadata",
    "configmaps",
    "PATCH /a",
    { body: RELEASE, before: terminating, headers: accepting("PartialObjectMetadata") },
  ],
  [
    "the last finalizer, as a Table",
    "configmaps",
    "PATCH /a",
    { body: RELEASE, before: terminating, headers: accepting("Table") },
  ],
  [
    "the last finalizer, as a bare Table",
    "configmaps",
    "PATCH /a?includeObject=None",
    { body: RELEASE, before: terminating, headers: accepting("Table") },
  ],
  ["a patch, as a Table", "configmaps", "PATCH /a", { body: LABEL, headers: accepting("Table") }],
  [
    "a patch, as metadata",
    "configmaps",
    "PATCH /a",
    { body: LABEL, headers: accepting("PartialObjectMetadata") },
  ],
  ["a collection's delete", "configmaps", "DELETE "],
  ["a collection's delete with grace", "pods", "DELETE ", { before: scheduled }],
  ["a custom collection's delete", "things", "DELETE "],
  ["an empty collection's delete", "configmaps", "DELETE ?labelSelector=none", { changes: false }],
  ["a collection's delete, as a Table", "configmaps", "DELETE ", { headers: accepting("Table") }],
  [
    "a collection's delete, as metadata",
    "configmaps",
    "DELETE ",
    { headers: accepting("PartialObjectMetadataList") },
  ],
  ["an Eviction", "pods", "POST /a/eviction", { body: eviction }],
  ["an Eviction with grace", "pods", "POST /a/eviction", { body: eviction, before: scheduled }],
  [
    "a reply about another kind",
    "serviceaccounts",
    "POST /../configmaps",
    { body: { metadata: { name: "a" } }, changes: false },
  ],
];

const POD = { spec: { containers: [{ name: "app", image: "app:1" }] } };
const BASES = { pods: POD, replicationcontrollers: { spec: { template: { ...LABEL, ...POD } } } };

/** Makes the objects "a" and "b" in a new namespace. */
async function createTwo(plane, resource) {
  const { namespace } = await newNamespace(plane);
  let [name, path, base] = [resource, `/api/v1/namespaces/${namespace}/${resource}`, BASES[resource]];
  if (resource === "things") {
    const group = `${uniqueName("writes")}.example.com`;
    await customResource(plane, group, "Thing").install();
    [name, path] = [`things.${group}`, `/apis/${group}/v1/namespaces/${namespace}/things`];
    base = { apiVersion: `${group}/v1`, kind: "Thing" };
  }
  const post = (subpath, body) => plane.request("POST", `${path}/${subpath}`, body);
  const objects = { ...collection(plane, path, base), post };
  for (const each of ["a", "b"]) await objects.add(each);
  return { name, namespace, path, objects };
}

/** Runs in the page. The watch gets no bytes until after the call, so a wait that ends too soon gives old objects. */
async function versionsWhenReached({ name, namespace, path, init }) {
  const { connect } = await import("kubetide");
  let gate;
  const transform = async (chunk, output) => output.enqueue(await Promise.resolve(gate).then(() => chunk));
  const slowFetch = async (url, init) => {
    const response = await fetch(url, init);
    return url.includes("watch=")
      ? new Response(response.body.pipeThrough(new TransformStream({ transform })), response)
      : response;
  };
  const cluster = connect({ fetch: slowFetch });
  try {
    const watch = cluster.watch(name, { namespace });
    await watch.ready;
    const { promise, resolve } = Promise.withResolvers();
    gate = promise;
    const reply = await (await cluster.fetch(path, init)).json();
    setTimeout(resolve);
    await watch.reached(reply, { signal: AbortSignal.timeout(60_000) });
    return watch.entries().map((entry) => `${entry.name} ${entry.resourceVersion}`);
  } finally {
    cluster.close();
  }
}

export function writes(world) {
  for (const [title, resource, request, { body, headers, before, changes = true } = {}] of WRITES) {
    it(`reached waits for ${title}`, async (t) => {
      const { name, namespace, path, objects } = await createTwo(world.plane, resource);
      await before?.(objects);
      const list = async () => (await world.plane.request("GET", path)).items;
      const versions = (items) => items.map(({ metadata }) => `${metadata.name} ${metadata.resourceVersion}`);
      const old = await list();
      const [method, subpath] = request.split(" ");
      const init = {
        method,
        headers: { "content-type": method === "PATCH" ? MERGE : "application/json", ...headers },
        body: JSON.stringify(typeof body === "function" ? body(old[0]) : body),
      };
      const page = await world.tab(t);
      const shown = await page.evaluate(versionsWhenReached, { name, namespace, path: path + subpath, init });
      assert.deepEqual(shown, versions(await list()));
      assert.equal(String(shown) !== String(versions(old)), changes);
    });
  }

  it("reached ends when the page shows a write, with select and a selector", async (t) => {
    const { namespace, configMaps } = await newNamespace(world.plane);
    for (const name of ["deleted", "leaves", "stays"]) await configMaps.add(name, { labels: { app: "web" } });
    await configMaps.add("outside");
    const path = `/api/v1/namespaces/${namespace}/configmaps`;
    const watch = await liveWatch(await world.tab(t), "configmaps", {
      namespace,
      labelSelector: "app=web",
      select: ["data.a"],
    });
    const write = (method, name, body) => writeAndWait(watch, method, `${path}/${name}`, body);
    assert.deepEqual(await write("PATCH", "stays", { data: { a: "1" } }), ["deleted", "leaves", "stays 1"]);
    assert.deepEqual(await write("PATCH", "stays", { data: { unselected: "1" } }), [
      "deleted",
      "leaves",
      "stays 1",
    ]);
    assert.deepEqual(await write("PATCH", "leaves", { metadata: { labels: { app: "api" } } }), [
      "deleted",
      "stays 1",
    ]);
    assert.deepEqual(await write("DELETE", "deleted"), ["stays 1"]);
    assert.deepEqual(await write("PATCH", "outside", { data: { a: "2" } }), ["stays 1"]);
    assert.deepEqual(await write("DELETE", "outside"), ["stays 1"]);
    assert.deepEqual((await watch.states()).slice(-2), ["syncing", "live"]);
  });

  it("reached takes a Scale, and a deleted pod", async (t) => {
    const { namespace } = await newNamespace(world.plane, ["web"]);
    await world.plane.kubectl(["create", "deployment", "web", "--image=web:1", "-n", namespace]);
    const page = await world.tab(t);
    const scale = `/apis/apps/v1/namespaces/${namespace}/deployments/web/scale`;
    const deployments = await liveWatch(page, "deploy/web", { namespace });
    assert.deepEqual(await writeAndWait(deployments, "PATCH", scale, { spec: { replicas: 3 } }), ["web 3"]);
    const pods = await liveWatch(page, "pods", { namespace });
    assert.deepEqual(await writeAndWait(pods, "DELETE", `/api/v1/namespaces/${namespace}/pods/web`), []);
  });

  it("the server refuses the recipe's writes once they are out of date", async () => {
    const { namespace, pods } = await newNamespace(world.plane, ["web"]);
    await world.plane.kubectl(["create", "deployment", "web", "--image=web:1", "-n", namespace]);
    const path = `/apis/apps/v1/namespaces/${namespace}/deployments/web`;
    const codeOf = (...request) =>
      world.plane.request(...request).then(
        () => 200,
        ({ status }) => status,
      );
    const { uid, resourceVersion } = (await world.plane.request("GET", path)).metadata;
    const scale = () =>
      codeOf("PATCH", `${path}/scale`, { metadata: { uid, resourceVersion }, spec: { replicas: 3 } });
    assert.deepEqual([await scale(), await scale()], [200, 409]);

    const tested = [
      { op: "test", path: "/metadata/uid", value: uid },
      { op: "test", path: "/spec/replicas", value: 3 },
      { op: "replace", path: "/spec/replicas", value: 4 },
    ];
    const patch = () => codeOf("PATCH", path, tested, { headers: type("json-patch+json") });
    assert.deepEqual([await patch(), await patch()], [200, 422]);

    const preconditions = { uid: (await pods.remove("web")).metadata.uid };
    await pods.add("web");
    assert.equal(await codeOf("DELETE", `/api/v1/namespaces/${namespace}/pods/web`, { preconditions }), 409);
  });

  it("polls for a role that may list but not watch", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["old"]);
    await grantPods(world.plane, "alice", namespace, ["list"]);
    const watch = await liveWatch(await world.tab(t, await world.asAlice()), "pods", {
      namespace,
      pollMs: 300,
    });
    await pods.remove("old");
    await pods.add("new");
    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);
    assert.deepEqual(summary(await watch.takeEvents()), ["DELETED old", "ADDED new"]);
    assert.deepEqual([await watch.read("errors"), (await watch.status()).pollMs], [[], 300]);
  });

  it("four watches and three requests that follow leave the page a connection", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane);
    const page = await world.tab(t);
    const watches = [];
    for (const resource of ["pods", "configmaps", "services", "endpoints"])
      watches.push(await liveWatch(page, resource, { namespace }, QUICK));
    const outcomes = await watches[0].run(async ({ cluster }, namespace) => {
      const follow = () => cluster.fetch(`/api/v1/namespaces/${namespace}/pods?watch=true`);
      const insist = () => follow().catch(insist);
      const held = [await insist(), await insist(), await insist()];
      const refused = await follow().catch((error) => error.code);
      const own = await Promise.all([fetch("/version"), cluster.fetch("/version")]);
      await held[0].body.cancel();
      return [refused, ...own.map((reply) => reply.status), (await insist()).status];
    }, namespace);
    assert.deepEqual(outcomes, ["limit", 200, 200, 200]);
    await pods.add("web");
    await watches[0].holds(["web"]);
  });
}
