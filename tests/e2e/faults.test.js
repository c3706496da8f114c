// The whole path, Chromium to etcd, through each thing that can happen to it, through both proxies.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { eventually } from "../support/eventually.js";
import { purposeOf } from "./support/gateway.js";
import {
  BEFORE_CHANGES,
  changeEveryWay,
  customResource,
  EVERY_CHANGE,
  newNamespace,
} from "./support/objects.js";
import { liveWatch, saveSnapshot, startFromSnapshot, startWatch, summary } from "./support/probe.js";
import { sharedWorld } from "./support/world.js";

/** Counts the full lists that `page` asks for from now on. */
function countLists(page) {
  let lists = 0;
  page.on("request", (request) => {
    if (purposeOf(request.url()) === "list") lists++;
  });
  return () => lists;
}

/** After a relist, the order between pods is free, but a name's old uid goes before its new one comes. */
function assertEveryChange(events) {
  assert.deepEqual(summary(events).sort(), EVERY_CHANGE.toSorted());
  assert.deepEqual(summary(events.filter(({ name }) => name === "replaced")), EVERY_CHANGE.slice(2, 4));
  assert.ok(events.every((event) => !event.initial));
}

function firstState(world) {
  it("delivers what is there as initial events, before it says live", async (t) => {
    const { namespace, configMaps } = await newNamespace(world.plane);
    const names = Array.from({ length: 1020 }, (_, index) => `map-${String(index).padStart(4, "0")}`);
    await Promise.all(names.map((name) => configMaps.add(name, { data: { text: 'é "東京" \\ \n 🌊 <&>' } })));
    const { page, gateway } = await world.watchedTab(t);
    const watch = await startWatch(page, "configmaps", { namespace });

    assert.equal(await watch.read("ready"), "resolved");
    await watch.equalsKubectl(world.plane, "configmaps", "-n", namespace);
    assert.deepEqual(await watch.names(), names);
    assert.ok((await watch.takeEvents()).every((event) => event.type === "ADDED" && event.initial));
    assert.equal((await watch.read("statuses")).find((status) => status.state === "live").events, 1020);
    assert.ok(!(await watch.states()).includes("stale"));
    assert.deepEqual(await watch.read("errors"), []);
    const pages = gateway.requests.filter(({ purpose }) => purpose === "list").map(({ url }) => url);
    assert.deepEqual(
      pages.map((url) => url.replace(/&continue=[^&]+/, "&continue")),
      [pages[0], `${pages[0]}&continue`],
    );
  });
}

function changes(world) {
  it("shows a pod appear, change and go", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane);
    const watch = await liveWatch(await world.tab(t), "pods", { namespace });
    await pods.add("web");
    await pods.setStatus("web", { phase: "Running" });
    const [added, modified] = await watch.takeEvents(2);
    assert.deepEqual(summary([added, modified]), ["ADDED web", "MODIFIED web"]);
    assert.deepEqual([added.initial, added.previous], [false, undefined]);
    assert.deepEqual(modified.previous, added.object);
    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);

    await pods.remove("web");
    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);
    assert.equal(summary(await watch.takeEvents()).at(-1), "DELETED web");
  });

  it("shows a custom resource appear, change and go", async (t) => {
    const { namespace } = await newNamespace(world.plane);
    const kind = customResource(world.plane, "example.com", "Widget");
    await kind.install();
    const widgets = kind.in(namespace);
    await widgets.add("old", { spec: { size: 1.5 } });
    const resource = { group: "example.com", version: "v1", plural: "widgets" };
    const watch = await liveWatch(await world.tab(t), resource, { namespace });
    await watch.equalsKubectl(world.plane, kind.name, "-n", namespace);

    await widgets.add("new", { spec: { metadata: { managedFields: ["not the object's own"] } } });
    await widgets.patch("new", { spec: { size: 2 } });
    await widgets.remove("old");
    await watch.equalsKubectl(world.plane, kind.name, "-n", namespace);
    assert.deepEqual(summary(await watch.takeEvents()), ["ADDED new", "MODIFIED new", "DELETED old"]);
  });
}

function outages(world) {
  it("empties for a CRD that was deleted during a pause, by the server's plain-text 404", async (t) => {
    const { namespace } = await newNamespace(world.plane);
    const custom = customResource(world.plane, "gone.example.com", "Goner");
    await custom.install();
    await custom.in(namespace).add("one");
    const watch = await liveWatch(await world.tab(t), "goners", { namespace });
    await watch.run(({ watch }) => watch.pause());
    await custom.uninstall();
    await eventually(() =>
      assert.rejects(world.plane.request("GET", "/apis/gone.example.com/v1/goners"), /page not found/),
    );
    await watch.run(({ watch }) => watch.resume());
    await watch.holds([]);
  });

  it("resumes without a list after the proxy is killed and started again", async (t) => {
    const { plane } = world;
    const { namespace, pods } = await newNamespace(plane, BEFORE_CHANGES);
    const page = await world.tab(t);
    const watch = await liveWatch(page, "pods", { namespace });
    const lists = countLists(page);

    await world.proxy.kill();
    assert.equal((await watch.reaches("stale")).error.code, "network");
    await changeEveryWay(pods);
    assert.deepEqual(await watch.names(), BEFORE_CHANGES);
    await world.proxy.start();

    await watch.equalsKubectl(plane, "pods", "-n", namespace);
    const events = await watch.takeEvents();
    // The server marks a pod as going before it removes it, and a resumed stream tells that too.
    const told = events.filter(
      ({ type, object }) => type !== "MODIFIED" || !object.metadata.deletionTimestamp,
    );
    assert.deepEqual(summary(told), EVERY_CHANGE);
    assert.equal(lists(), 0);
  });

  it("reports exactly the difference after a restart of the API server and a 410", async (t) => {
    const { plane } = world;
    const { namespace, pods } = await newNamespace(plane, BEFORE_CHANGES);
    const page = await world.tab(t);
    const watch = await liveWatch(page, "pods", { namespace });
    await saveSnapshot(watch);
    const lists = countLists(page);

    await world.proxy.kill();
    await changeEveryWay(pods);
    await plane.restartApiServer();
    await world.proxy.start();

    await watch.equalsKubectl(plane, "pods", "-n", namespace);
    assertEveryChange(await watch.takeEvents());
    assert.ok(lists() > 0, "the server had forgotten the history, so only a list could tell");
    const statuses = await watch.read("statuses");
    const sinceLive = statuses.slice(statuses.findIndex((status) => status.state === "live"));
    assert.ok(
      sinceLive.every((status) => status.size > 0),
      "the cache emptied on the way",
    );

    await t.test("and so does a new page that starts from a snapshot older than the restart", async () => {
      await page.reload();
      const resumed = await startFromSnapshot(page, "pods", namespace);
      await resumed.equalsKubectl(plane, "pods", "-n", namespace);
      assertEveryChange(await resumed.takeEvents());
    });
  });

  it("goes back with a cluster that is restored from a backup", async (t) => {
    const { plane } = world;
    const { namespace, pods } = await newNamespace(plane, BEFORE_CHANGES);
    const backup = await plane.backup();
    await changeEveryWay(pods);
    const watch = await liveWatch(await world.tab(t), "pods", { namespace });

    await plane.restore(backup);
    await watch.equalsKubectl(plane, "pods", "-n", namespace);
    assert.deepEqual(summary(await watch.takeEvents()).sort(), [
      "ADDED deleted",
      "ADDED replaced",
      "DELETED added",
      "DELETED replaced",
      "MODIFIED changed",
    ]);
  });

  it("empties when the cluster is replaced by an empty one, and follows the new one", async (t) => {
    const { plane } = world;
    const { namespace } = await newNamespace(plane, ["one", "two"]);
    const watch = await liveWatch(await world.tab(t), "pods", { namespace });

    await plane.replaceCluster();
    await watch.equalsKubectl(plane, "pods", "-n", namespace);
    assert.deepEqual(summary(await watch.takeEvents()).sort(), ["DELETED one", "DELETED two"]);
    const outage = (await watch.read("statuses")).filter((status) => status.state === "stale");
    assert.ok(outage.some(({ error }) => error?.code === "server" && error.httpStatus === 500));

    await newNamespace(plane, ["one"], namespace);
    await watch.equalsKubectl(plane, "pods", "-n", namespace);
    assert.deepEqual(summary(await watch.takeEvents()), ["ADDED one"]);
  });
}

describe("a watch of a real cluster", { concurrency: true }, () => {
  for (const [name, options] of Object.entries({
    "through kubectl proxy, on an old etcd": { oldEtcd: true },
    "through the command": { throughCommand: true },
  })) {
    describe(name, { concurrency: false }, () => {
      const world = sharedWorld(options);
      firstState(world);
      changes(world);
      outages(world);
    });
  }
});
