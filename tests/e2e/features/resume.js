import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually } from "../../support/eventually.js";
import { newNamespace } from "../support/objects.js";
import { liveWatch, saveSnapshot, startFromSnapshot, summary } from "../support/probe.js";

export function resume(world) {
  it("shows the saved rows before the server answers, then downloads only what changed", async (t) => {
    const { namespace, configMaps } = await newNamespace(world.plane);
    await configMaps.add("large", { data: { text: "x".repeat(200_000) } });
    await configMaps.add("deleted");
    const { page, gateway } = await world.watchedTab(t);
    await saveSnapshot(await liveWatch(page, "configmaps", { namespace }));
    await page.reload();
    await configMaps.remove("deleted");
    await configMaps.add("added");

    gateway.intercept = () => ({ status: 503 });
    const watch = await startFromSnapshot(page, "configmaps", namespace);
    await watch.holds(["deleted", "large"]);
    await watch.reaches("stale");
    gateway.bytes = 0;
    gateway.intercept = undefined;

    await watch.equalsKubectl(world.plane, "configmaps", "-n", namespace);
    assert.deepEqual(summary(await watch.takeEvents()), ["DELETED deleted", "ADDED added"]);
    assert.ok(gateway.bytes < 100_000, `${gateway.bytes} bytes`);
  });

  for (const [what, damage] of [
    ["is damaged", true],
    ["is of another namespace", false],
  ]) {
    it(`logs and ignores a snapshot that ${what}`, async (t) => {
      const [saved, other] = [
        await newNamespace(world.plane, ["saved"]),
        await newNamespace(world.plane, ["other"]),
      ];
      const page = await world.tab(t);
      await saveSnapshot(await liveWatch(page, "pods", { namespace: saved.namespace }));
      await page.reload();
      const { namespace } = damage ? saved : other;
      const watch = await startFromSnapshot(page, "pods", namespace, { damage, ignored: true });
      await watch.equalsKubectl(world.plane, "pods", "-n", namespace);
      assert.equal((await watch.takeEvents()).length, 1);
      assert.ok(
        (await watch.read("logs")).some(({ level, message }) => level === "warn" && /snapshot/.test(message)),
      );
    });
  }

  it("stores nothing by itself", async (t) => {
    const { namespace } = await newNamespace(world.plane, ["web"]);
    const { page } = await world.watchedTab(t);
    await liveWatch(page, "po", { namespace });
    await page.reload();
    const stored = await page.evaluate(async () => [
      ...Object.keys({ ...localStorage, ...sessionStorage }),
      ...(await indexedDB.databases()),
      ...(await caches.keys()),
    ]);
    assert.deepEqual(stored, []);
  });

  it("runs in a Worker, which posts its batches to the page", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["old"]);
    const { page } = await world.watchedTab(t);
    await page.evaluate((namespace) => {
      globalThis.posted = [];
      globalThis.worker = new Worker(`/static/tests/e2e/support/worker.js?${namespace}`, { type: "module" });
      worker.onmessage = ({ data }) =>
        posted.push(...data.map(({ type, object }) => `${type} ${object.metadata.name}`));
    }, namespace);
    const posts = (expected) =>
      eventually(async () => assert.deepEqual(await page.evaluate("posted"), expected));
    await posts(["ADDED old"]);
    await pods.add("new");
    await posts(["ADDED old", "ADDED new"]);
    await page.evaluate("worker.terminate()");
  });
}
