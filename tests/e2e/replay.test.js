// A kind with no watch cache, and 15,000 changes for the server to replay.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../support/eventually.js";
import { collection, newNamespace } from "./support/objects.js";
import { liveWatch, QUICK } from "./support/probe.js";
import { sharedWorld } from "./support/world.js";

describe("a cluster with much to replay", () => {
  const world = sharedWorld();

  it("does not miss, or replay again and again, a filtered Event among 15,000 others", async (t) => {
    const { namespace } = await newNamespace(world.plane);
    const involvedObject = { kind: "Pod", namespace, name: "web" };
    const events = collection(world.plane, `/api/v1/namespaces/${namespace}/events`, { involvedObject });
    const decoded = async () => {
      const metrics = await world.plane.request("GET", "/metrics");
      const counts = metrics.matchAll(
        /^apiserver_storage_(?:events_received|list_fetched_objects)_total\{.*"events".* (\S+)$/gm,
      );
      return [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
    };
    const page = await world.tab(t);
    const connection = { ...QUICK, staleAfterMs: 6000 };
    const watch = await liveWatch(page, "events", { namespace, fieldSelector: "reason=Wanted" }, connection);
    await watch.run(({ watch }) => watch.pause());
    const names = Array.from({ length: 15_000 }, (_, index) => `other-${index}`).values();
    const write = async () => {
      for (const name of names) await events.add(name, { reason: "Other" });
    };
    await Promise.all(Array.from({ length: 16 }, write));
    await events.add("wanted", { reason: "Wanted" });

    await watch.run(({ watch }) => watch.resume());
    await eventually(async () => (await watch.status()).state === "live");
    assert.equal((await watch.read("statuses")).findLast(({ state }) => state === "live").size, 1);

    const before = await decoded();
    await sleep(2 * connection.staleAfterMs);
    assert.ok(before >= 15_000 && (await decoded()) - before < 100, `${before}, then ${await decoded()}`);
    assert.equal((await watch.status()).state, "live");
  });
});
