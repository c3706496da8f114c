import assert from "node:assert/strict";
import { it } from "node:test";
import { grantPods, newNamespace } from "../support/objects.js";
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

export function writes(world) {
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
