import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually } from "../../support/eventually.js";
import { grantPods, newNamespace } from "../support/objects.js";
import { liveWatch, startWatch, summary } from "../support/probe.js";

export function namespaces(world) {
  /** Alice may read the first namespace and not the second. */
  async function halfAllowed() {
    const [open, shut] = [
      await newNamespace(world.plane, ["open"]),
      await newNamespace(world.plane, ["shut"]),
    ];
    await grantPods(world.plane, "alice", open.namespace);
    return { open, shut, namespace: [open.namespace, shut.namespace] };
  }

  it("goes on in the allowed namespace, names the forbidden one, and takes it in once granted", async (t) => {
    const { open, shut, namespace } = await halfAllowed();
    const watch = await startWatch(await world.tab(t, await world.asAlice()), "pods", { namespace });
    assert.equal(await watch.read("ready"), "resolved");
    await open.pods.add("later");
    await watch.holds(["later", "open"]);
    const status = await watch.status();
    assert.notEqual(status.state, "live");
    assert.equal(status.namespaces[open.namespace].state, "live");
    assert.equal(status.namespaces[shut.namespace].error.code, "forbidden");
    assert.equal((await watch.firstError()).namespace, shut.namespace);

    await watch.takeEvents();
    await grantPods(world.plane, "alice", shut.namespace);
    await watch.run(({ watch }) => watch.retry());
    await watch.reaches("live");
    assert.deepEqual(summary(await watch.takeEvents()), ["ADDED shut"]);
  });

  it("requireAll fails the whole watch and leaves nothing open", async (t) => {
    const { shut, namespace } = await halfAllowed();
    const { page, gateway } = await world.watchedTab(t, await world.asAlice());
    const watch = await startWatch(page, "pods", { namespace, requireAll: true });
    const error = await watch.read("ready");
    assert.deepEqual([error.code, error.namespace, error.retrying], ["forbidden", shut.namespace, false]);
    await watch.reaches("failed");
    await eventually(() => gateway.streams === 0);
  });

  it("rejects ready when every namespace is forbidden", async (t) => {
    const namespace = ["kube-system", "kube-public"];
    const watch = await startWatch(await world.tab(t, await world.asAlice()), "pods", { namespace });
    assert.equal((await watch.read("ready")).code, "forbidden");
  });

  it("holds twelve namespaces in one sorted cache", async (t) => {
    const names = Array.from({ length: 12 }, (_, index) => `dozen-${String.fromCharCode(97 + index)}`);
    const spaces = await Promise.all(names.map((name) => newNamespace(world.plane, ["web"], name)));
    const watch = await liveWatch(await world.tab(t), "pods", { namespace: names.toReversed() });
    assert.deepEqual(await watch.run(({ watch }) => watch.entries().map((entry) => entry.namespace)), names);
    await Promise.all(spaces.map(({ pods }) => pods.label("web", { seen: "yes" })));
    assert.deepEqual((await watch.takeEvents(12)).map((event) => event.namespace).sort(), names);
  });

  it("watches nothing for an empty list", async (t) => {
    await newNamespace(world.plane, ["web"]);
    const { page, gateway } = await world.watchedTab(t);
    const watch = await startWatch(page, "pods", { namespace: [] });
    assert.equal(await watch.read("ready"), "resolved");
    assert.deepEqual([await watch.names(), gateway.requests], [[], []]);
  });
}
