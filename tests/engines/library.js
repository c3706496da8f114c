import assert from "node:assert/strict";
import { it } from "node:test";
import { BEFORE_CHANGES, changeEveryWay, EVERY_CHANGE, newNamespace } from "../e2e/support/objects.js";
import { liveWatch, QUICK, saveSnapshot, startFromSnapshot, summary } from "../e2e/support/probe.js";
import { eventually } from "../support/eventually.js";

export function library({ plane, open }) {
  it("hears every sort of change, and holds what kubectl gets", async (t) => {
    const { namespace, pods } = await newNamespace(plane, BEFORE_CHANGES);
    const watch = await liveWatch((await open(t)).page, "po", { namespace });
    await changeEveryWay(pods);
    await watch.equalsKubectl(plane, "pods", "-n", namespace);
    // The server marks a pod before it deletes it.
    const heard = summary(await watch.takeEvents()).filter(
      (event) => !/MODIFIED (deleted|replaced)/.test(event),
    );
    assert.deepEqual(heard, EVERY_CHANGE);
  });

  it("keeps text whole that spans many chunks", async (t) => {
    const { namespace, configMaps } = await newNamespace(plane);
    const data = { text: "é🌊\n".repeat(60_000) };
    await configMaps.add("listed", { data });
    const watch = await liveWatch((await open(t)).page, "configmaps", { namespace });
    await configMaps.add("watched", { data });
    await watch.equalsKubectl(plane, "configmaps", "-n", namespace);
  });

  it("is stale while the server fails, says why, and catches up", async (t) => {
    const { namespace, pods } = await newNamespace(plane, BEFORE_CHANGES);
    const { page, gateway } = await open(t);
    const watch = await liveWatch(page, "pods", { namespace });
    gateway.intercept = () => ({ status: 503 });
    gateway.cut();
    await eventually(async () => {
      const { state, error } = await watch.status();
      assert.deepEqual([state, error?.httpStatus], ["stale", 503]);
    });
    await changeEveryWay(pods);
    assert.deepEqual(await watch.names(), BEFORE_CHANGES);
    gateway.intercept = undefined;
    await watch.equalsKubectl(plane, "pods", "-n", namespace);
  });

  it("replaces a connection that has gone silent", async (t) => {
    const { namespace, pods } = await newNamespace(plane, ["old"]);
    const { page, gateway } = await open(t);
    const watch = await liveWatch(page, "pods", { namespace }, { ...QUICK, staleAfterMs: 3000 });
    await eventually(() => gateway.count("watch") > 0);
    gateway.stall();
    await pods.add("new");
    await watch.equalsKubectl(plane, "pods", "-n", namespace);
  });

  for (const [way, transport] of Object.entries({ "by WebSocket": "auto", "in turns": "fetch" })) {
    it(`follows more watches than there are connections ${way}, gzipped and through a break`, async (t) => {
      const { namespace, pods } = await newNamespace(plane, ["old"]);
      const { page, gateway } = await open(t);
      gateway.gzipsWatches = true;
      const watches = [];
      for (let index = 0; index < 8; index++) {
        const options = { namespace, labelSelector: `not-${index}!=x` };
        watches.push(await liveWatch(page, "pods", options, { ...QUICK, transport }));
      }
      gateway.cut();
      for (const name of ["new", "newer"]) {
        await pods.add(name);
        for (const watch of watches) assert.deepEqual(summary(await watch.takeEvents(1)), [`ADDED ${name}`]);
      }
      await watches.at(-1).equalsKubectl(plane, "pods", "-n", namespace);
      assert.equal(
        gateway.requests.some(({ websocket }) => websocket),
        transport === "auto",
      );
      assert.equal(await page.evaluate("fetch('/version').then(({ status }) => status)"), 200);
    });
  }

  it("resumes from a snapshot after a reload", async (t) => {
    const { namespace, pods } = await newNamespace(plane, BEFORE_CHANGES);
    const { page, reload } = await open(t);
    await saveSnapshot(await liveWatch(page, "pods", { namespace }));
    await reload();
    await changeEveryWay(pods);
    const watch = await startFromSnapshot(page, "pods", namespace);
    await watch.equalsKubectl(plane, "pods", "-n", namespace);
  });

  it("runs kubetide/slim in a Worker", async (t) => {
    const { namespace, pods } = await newNamespace(plane, ["old"]);
    const { page } = await open(t);
    await page.evaluate(`
      new Worker("/static/tests/engines/worker.js?${namespace}", { type: "module" }).onmessage = ({ data }) => {
        window.heard = data;
      }; undefined`);
    const hears = (names) =>
      eventually(async () => assert.deepEqual(await page.evaluate("window.heard"), names));
    await hears(["old"]);
    await pods.add("new");
    await hears(["new", "old"]);
  });
}
