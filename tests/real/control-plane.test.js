// The control plane of tests/support itself: a lent one must be as good as new, and a cut link must be silent.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { connect } from "kubetide";
import { populate } from "../docs/cluster.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { startPlanePool } from "../support/plane-pool.js";

const CONFIGMAPS = "/api/v1/namespaces/default/configmaps";
let pool;

before(async () => {
  pool = await startPlanePool();
  Object.assign(process.env, pool.env);
});

after(() => pool?.stop());

/** Runs `use` with a plane, gives it back, and waits until the pool has frozen or ended it. */
async function withPlane(use) {
  const plane = await startControlPlane();
  const { pid } = plane;
  const result = await use(plane).finally(() => plane.stop());
  await eventually(
    () => !existsSync(`/proc/${pid}`) || /\) T /.test(readFileSync(`/proc/${pid}/stat`, "utf8")),
  );
  return { pid, result };
}

/** Every object of every kind, as the library sees it. */
async function contents(plane) {
  const cluster = connect({ url: plane.url });
  const kinds = (await cluster.resources()).filter(({ verbs }) => verbs.includes("watch"));
  const watches = kinds.map((kind) => cluster.watch(kind, { as: "metadata" }));
  await Promise.all(watches.map(({ ready }) => ready));
  const objects = watches.map((watch, index) => [
    kinds[index].plural,
    watch.list().map(({ metadata }) => [metadata.namespace, metadata.name, metadata.uid, metadata.labels]),
  ]);
  cluster.close();
  return objects;
}

test("a plane is lent again with no trace of the objects, kinds and rights that were added", async () => {
  const asAlice = (plane) => plane.request("GET", CONFIGMAPS, undefined, { user: "alice" });
  const first = await withPlane(async (plane) => {
    const whenNew = await contents(plane);
    await populate(plane);
    const widget = {
      apiVersion: "example.com/v1",
      kind: "Widget",
      metadata: { name: "held", finalizers: ["a.b/c"] },
    };
    await plane.request("POST", "/apis/example.com/v1/namespaces/team-a/widgets", widget);
    await plane.request("PATCH", "/api/v1/namespaces/default", { metadata: { labels: { changed: "yes" } } });
    await plane.kubectl("delete clusterrole view".split(" "));
    await plane.kubectl(
      "create clusterrolebinding alice --clusterrole=cluster-admin --user=alice".split(" "),
    );
    await eventually(() => asAlice(plane));
    return whenNew;
  });
  const second = await withPlane(async (plane) => {
    await assert.rejects(asAlice(plane), { status: 403 });
    assert.deepEqual(await contents(plane), first.result);
    await populate(plane);
    assert.deepEqual((await plane.request("GET", "/apis/example.com/v1/widgets")).items, []);
  });
  assert.equal(second.pid, first.pid);
});

test("a second server that is cut off from etcd keeps a watch open and silent, until it is mended", async () => {
  await withPlane(async (plane) => {
    const second = await plane.addApiServer();
    const clusters = [plane, second].map(({ url }) => connect({ url, staleAfterMs: 600_000 }));
    const [direct, behind] = clusters.map((cluster) => cluster.watch("configmaps", { namespace: "default" }));
    const create = (name) => plane.request("POST", CONFIGMAPS, { metadata: { name } });
    try {
      await create("before");
      await eventually(() => behind.size === 1);
      second.etcdLink.cut();
      await create("during");
      await eventually(() => direct.size === 2);
      // The server repeats the result of its last check of etcd for a second or so.
      await eventually(() => assert.rejects(second.request("GET", "/readyz"), { status: 500 }));
      assert.equal(behind.size, 1);
      second.etcdLink.mend();
      await eventually(() => behind.size === 2, { timeoutMs: 90_000 });
    } finally {
      for (const cluster of clusters) cluster.close();
    }
  });
});

test("a borrowed plane can be restored from a backup, and is then not lent again", async () => {
  const { pid } = await withPlane(async (plane) => {
    await plane.request("POST", CONFIGMAPS, { metadata: { name: "saved" } });
    const backup = await plane.backup();
    await plane.request("DELETE", `${CONFIGMAPS}/saved`);
    await plane.restore(backup);
    await plane.request("GET", `${CONFIGMAPS}/saved`);
  });
  const next = await withPlane(async (plane) => (await plane.request("GET", CONFIGMAPS)).items);
  assert.deepEqual([next.pid === pid, next.result], [false, []]);
});
