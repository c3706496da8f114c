// A real cluster that is far away: behind a slow link, or on another origin.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { newNamespace } from "./support/objects.js";
import { inPage, liveWatch, QUICK } from "./support/probe.js";
import { sharedWorld } from "./support/world.js";

describe("a distant cluster", () => {
  const world = sharedWorld({ args: ["--cors-allowed-origins=^http://127\\.0\\.0\\.1:[0-9]+$"] });

  it("is not live while a slow link keeps it behind, says why, and catches up by a list", async (t) => {
    const staleAfterMs = 4000;
    const { namespace, configMaps } = await newNamespace(world.plane);
    const data = (count) => ({ data: { count: String(count), filler: "x".repeat(3200) } });
    await configMaps.add("busy", data(0));
    const proxy = await world.plane.startDistantProxy();
    const watch = await liveWatch(
      await world.tab(t, proxy.url),
      "configmaps",
      { namespace },
      { ...QUICK, staleAfterMs },
    );
    await watch.run((recorder) => {
      const { watch } = recorder;
      recorder.samples = [];
      setInterval(
        () =>
          watch.status.state === "live" &&
          recorder.samples.push([Date.now(), Number(watch.get("busy").data.count)]),
        50,
      );
    });

    proxy.link.limit({ bitsPerSecond: 80_000, roundTripMs: 40 });
    const writtenAt = [0];
    const hasSaidWhy = async () =>
      (await watch.read("errors")).some(({ message }) => /more slowly than the cluster/.test(message));
    // Each write adds to what the link must carry, so they end as soon as the watch has noticed.
    while (!(await hasSaidWhy())) {
      assert.ok(writtenAt.length <= 200, "it never said that it was behind");
      await Promise.all([
        configMaps.patch("busy", data(writtenAt.length)).then(() => writtenAt.push(Date.now())),
        sleep(75),
      ]);
    }
    await watch.equalsKubectl(world.plane, "configmaps", "-n", namespace);
    const lags = (await watch.read("samples")).map(([time, count]) => time - (writtenAt[count + 1] ?? time));
    assert.ok(Math.max(...lags) <= staleAfterMs, `live while ${Math.max(...lags)} ms behind`);
    assert.ok((await watch.takeEvents()).length < writtenAt.length - 1, "a list skips some of the changes");
  });

  it("finds kinds and watches them from another origin", async (t) => {
    const other = await world.plane.startProxy();
    const page = await world.tab(t);
    const resources = await inPage(
      page,
      ({ clusterFor }, url) => clusterFor({ url }).cluster.resources(),
      other.url,
    );
    assert.ok(resources.some(({ plural }) => plural === "priorityclasses"));
    const { namespace, pods } = await newNamespace(world.plane);
    const watch = await liveWatch(page, "pods", { namespace, as: "table" }, { url: other.url });
    await pods.add("web");
    await watch.holds(["web"]);
    assert.deepEqual(await watch.read("errors"), []);
  });
});
