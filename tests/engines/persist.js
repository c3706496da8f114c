import assert from "node:assert/strict";
import { it } from "node:test";
import { stored } from "../e2e/support/database.js";
import { newNamespace } from "../e2e/support/objects.js";
import { liveWatch, QUICK, startWatch } from "../e2e/support/probe.js";
import { eventually } from "../support/eventually.js";

const as = (key) => ({ ...QUICK, persist: { key } });

export function persist({ plane, open }) {
  /** A page that has stored two ConfigMaps for alice. */
  async function withStored(t) {
    const space = await newNamespace(plane);
    // 3 MB when packed, which is past the size at which a new list is quicker than the gap.
    await space.configMaps.add("large", { data: { text: "é🌊".repeat(170_000) } });
    await space.configMaps.add("deleted");
    const tab = await open(t);
    const watch = await liveWatch(tab.page, "configmaps", { namespace: space.namespace }, as("alice"));
    const holds = (count) =>
      eventually(async () => {
        const warnings = (await watch.read("logs")).filter(({ resource }) => resource === "persist");
        assert.equal((await stored(tab.page)).length, count, JSON.stringify(warnings));
      });
    await holds(1);
    /** Reloads with the server down, and gives a watch that has found that out. */
    async function reloadOffline(key) {
      await tab.reload();
      tab.gateway.intercept = () => ({ status: 503 });
      const again = await startWatch(tab.page, "configmaps", { namespace: space.namespace }, as(key));
      await again.firstError();
      return again;
    }
    return { ...space, ...tab, watch, holds, reloadOffline };
  }

  it("shows stored objects after a reload, not as live, and then downloads only the gap", async (t) => {
    const { gateway, namespace, configMaps, watch, reloadOffline } = await withStored(t);
    const before = await watch.run(({ watch }) => watch.list());
    const again = await reloadOffline("alice");
    await again.holds(["deleted", "large"]);
    assert.deepEqual(await again.run(({ watch }) => watch.list()), before);
    assert.ok(!(await again.states()).includes("live"));

    await configMaps.remove("deleted");
    await configMaps.add("added");
    gateway.bytes = 0;
    gateway.intercept = undefined;
    await again.equalsKubectl(plane, "configmaps", "-n", namespace);
    assert.ok(gateway.bytes < 100_000, `${gateway.bytes} bytes`);
  });

  it("shows another key nothing", async (t) => {
    const { reloadOffline } = await withStored(t);
    assert.deepEqual(await (await reloadOffline("bob")).names(), []);
  });

  it("has nothing after forget", async (t) => {
    const { watch, holds, reloadOffline } = await withStored(t);
    await watch.run(({ cluster }) => cluster.forget());
    await holds(0);
    assert.deepEqual(await (await reloadOffline("alice")).names(), []);
  });
}
