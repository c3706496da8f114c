import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually } from "../../support/eventually.js";
import { newNamespace } from "../support/objects.js";
import { inPage, liveWatch, Probe, QUICK, startWatch, summary } from "../support/probe.js";

export function sharing(world) {
  it("serves equal watches from one connection, which lasts until the last one stops", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["old"]);
    const { page, gateway } = await world.watchedTab(t);
    const first = await liveWatch(page, "pods", { namespace });
    const second = await startWatch(page, { version: "v1", plural: "pods" }, { namespace });
    assert.deepEqual(summary(await second.takeEvents(1)), ["ADDED old"]);

    await first.run(({ watch }) => watch.stop());
    await pods.add("new");
    await second.equalsKubectl(world.plane, "pods", "-n", namespace);
    assert.deepEqual(await first.takeEvents(), []);
    assert.equal(gateway.count("list"), 1);

    await second.run(({ watch }) => watch.stop());
    await eventually(() => gateway.streams === 0);
  });

  it("freezes a paused watch while its twin goes on", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["old"]);
    const page = await world.tab(t);
    const [paused, twin] = [
      await liveWatch(page, "pods", { namespace }),
      await liveWatch(page, "pods", { namespace }),
    ];
    await paused.run(({ watch }) => watch.pause());
    await pods.remove("old");
    await pods.add("new");
    await twin.holds(["new"]);
    assert.deepEqual([await paused.names(), await paused.takeEvents()], [["old"], []]);
    assert.ok(!(await twin.states()).includes("paused"));

    await paused.run(({ watch }) => watch.resume());
    await paused.equalsKubectl(world.plane, "pods", "-n", namespace);
    assert.deepEqual(summary(await paused.takeEvents()).sort(), ["ADDED new", "DELETED old"]);
  });

  it("does not list again after a quick stop and start", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["old"]);
    const { page, gateway } = await world.watchedTab(t);
    await liveWatch(page, "pods", { namespace });
    const remount = async ({ record, recorders }, [namespace, connection]) => {
      recorders[0].watch.stop();
      await new Promise((resolve) => setTimeout(resolve));
      return record("pods", { namespace }, connection);
    };
    const again = new Probe(page, await inPage(page, remount, [namespace, QUICK]));
    await pods.add("new");
    await again.equalsKubectl(world.plane, "pods", "-n", namespace);
    assert.equal(gateway.count("list"), 1);
  });

  it("stops every watch and frees every connection when the cluster is closed", async (t) => {
    const { namespace } = await newNamespace(world.plane);
    const { page, gateway } = await world.watchedTab(t);
    const watches = [];
    for (const kind of ["pods", "secrets", "services"])
      watches.push(await liveWatch(page, kind, { namespace }));
    assert.equal(gateway.streams, 3);
    await watches[0].run(({ cluster }) => cluster.close());
    for (const watch of watches) await watch.reaches("stopped");
    await eventually(() => gateway.streams === 0);
  });
}
