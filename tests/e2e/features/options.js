import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually } from "../../support/eventually.js";
import { newNamespace } from "../support/objects.js";
import { inPage, liveWatch, Probe, startWatch, summary } from "../support/probe.js";

const firstObject = ({ watch }) => watch.list()[0];

function shapes(world) {
  it("select keeps its paths and identity, and is silent on changes elsewhere", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane);
    const { metadata } = await pods.add("web", { labels: { "app.kubernetes.io/name": "web", other: "x" } });
    const select = [
      "status.phase",
      "spec.containers.image",
      ["metadata", "labels", "app.kubernetes.io/name"],
    ];
    const watch = await liveWatch(await world.tab(t), "pods", { namespace, select });
    const { name, uid, resourceVersion } = metadata;
    assert.deepEqual(await watch.run(firstObject), {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name, namespace, uid, resourceVersion, labels: { "app.kubernetes.io/name": "web" } },
      spec: { containers: [{ image: "app:1" }] },
      status: { phase: "Pending" },
    });

    await pods.label("web", { other: "y" });
    await pods.setStatus("web", { phase: "Running" });
    const events = await watch.takeEvents(1);
    assert.deepEqual(
      events.map((event) => event.object.status.phase),
      ["Running"],
    );
  });

  it("managedFields: true gives the object as the server has it", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane);
    const pod = await pods.add("web");
    const watch = await liveWatch(await world.tab(t), "pods", { namespace, managedFields: true });
    assert.ok(pod.metadata.managedFields.length > 0);
    assert.deepEqual(await watch.run(firstObject), pod);
  });

  it("as: metadata gives the metadata alone", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["web"]);
    const watch = await liveWatch(await world.tab(t), "pods", { namespace, as: "metadata" });
    const { managedFields: _, ...expected } = (await pods.label("web", { seen: "yes" })).metadata;
    const [{ object }] = await watch.takeEvents(1);
    assert.deepEqual(Object.keys(object).sort(), ["apiVersion", "kind", "metadata"]);
    assert.deepEqual(object.metadata, expected);
  });

  it("as: table gives kubectl's columns and cells beside the object", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["web"]);
    const watch = await liveWatch(await world.tab(t), "pods", { namespace, as: "table" });
    await pods.setStatus("web", { phase: "Failed", reason: "Evicted" });
    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);

    const printed = await world.plane.kubectl(["get", "pods", "-n", namespace, "-o", "wide"]);
    const [heads, row] = printed.split("\n").map((line) => line.split(/ {2,}/));
    const { columns, cells } = await watch.run(({ watch }) => ({
      columns: watch.columns.map((column) => column.name.toUpperCase()),
      cells: watch.entries()[0].cells,
    }));
    assert.deepEqual(columns, heads);
    const age = heads.indexOf("AGE");
    assert.deepEqual(cells.toSpliced(age, 1), row.toSpliced(age, 1));
  });

  it("filter adds and deletes as objects pass it or not, and setFilter replaces it", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["one", "two"]);
    const page = await world.tab(t);
    const start = ({ record }, namespace) =>
      record("pods", { namespace, filter: (pod) => pod.metadata.labels?.pass === "yes" });
    const watch = new Probe(page, await inPage(page, start, namespace));
    await watch.reaches("live");
    await pods.label("one", { pass: "yes" });
    await pods.label("two", { pass: "yes" });
    await pods.label("one", { pass: "no" });
    assert.deepEqual(summary(await watch.takeEvents(3)), ["ADDED one", "ADDED two", "DELETED one"]);

    await watch.run(({ watch }) => watch.setFilter((pod) => pod.metadata.name === "one"));
    assert.deepEqual(summary(await watch.takeEvents(2)).sort(), ["ADDED one", "DELETED two"]);
    await watch.run(({ watch }) => watch.setFilter(undefined));
    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);
  });
}

function listeners(world) {
  it("initial: false fills the cache and tells only what happens later", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["old"]);
    const watch = await startWatch(await world.tab(t), "pods", { namespace, initial: false });
    await watch.read("ready");
    await pods.add("new");
    await watch.holds(["new", "old"]);
    assert.deepEqual(summary(await watch.takeEvents(1)), ["ADDED new"]);
  });

  it("a late listener first gets the cache and the status", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["old"]);
    const watch = await liveWatch(await world.tab(t), "pods", { namespace });
    await watch.run((recorder) => {
      recorder.late = [];
      recorder.watch.on("added", ({ name, initial }) => recorder.late.push(`${name} ${initial}`));
      recorder.watch.on("status", ({ state }) => {
        recorder.lateState ??= state;
      });
    });
    await pods.add("new");
    await eventually(async () => assert.deepEqual(await watch.read("late"), ["old true", "new false"]));
    assert.equal(await watch.read("lateState"), "live");
  });

  it("batch gives each object once, and adds up to the cache", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["busy"]);
    const watch = await liveWatch(await world.tab(t), "pods", { namespace });
    await watch.run((recorder) => {
      recorder.batches = [];
      recorder.watch.on("batch", (batch) =>
        recorder.batches.push(batch.map((e) => e.object.metadata.labels?.n)),
      );
      recorder.watch.pause();
    });
    for (let n = 1; n <= 30; n++) await pods.label("busy", { n: `${n}` });
    await watch.run(({ watch }) => watch.resume());
    await eventually(async () => assert.deepEqual((await watch.read("batches")).at(-1), ["30"]));
    const batches = await watch.read("batches");
    assert.ok(batches.length < 30 && batches.every((batch) => batch.length === 1), JSON.stringify(batches));
  });

  it("for await gives the events in order, and break leaves the watch running", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["old"]);
    const watch = await liveWatch(await world.tab(t), "pods", { namespace });
    await watch.run((recorder) => {
      recorder.looped = (async () => {
        const seen = [];
        for await (const { type, name } of recorder.watch) if (seen.push(`${type} ${name}`) === 3) break;
        return seen;
      })();
    });
    await pods.add("new");
    await pods.label("old", { seen: "yes" });
    assert.deepEqual(await watch.read("looped"), ["ADDED old", "ADDED new", "MODIFIED old"]);
    await pods.add("newer");
    await watch.holds(["new", "newer", "old"]);
  });
}

function pace(world) {
  it("pause closes the connection and freezes the cache, and resume catches up without a list", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["old"]);
    const { page, gateway } = await world.watchedTab(t);
    const watch = await liveWatch(page, "pods", { namespace });
    await watch.run(({ watch }) => watch.pause());
    await watch.reaches("paused");
    await eventually(() => gateway.streams === 0);
    await pods.add("new");
    assert.deepEqual(await watch.names(), ["old"]);

    await watch.run(({ watch }) => watch.resume());
    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);
    assert.deepEqual(summary(await watch.takeEvents()), ["ADDED new"]);
    assert.equal(gateway.count("list"), 1);
  });

  it("resyncMs lists again, and tells nothing when nothing differs", async (t) => {
    const { namespace } = await newNamespace(world.plane, ["web"]);
    const { page, gateway } = await world.watchedTab(t);
    const watch = await liveWatch(page, "pods", { namespace, resyncMs: 1000 });
    const states = await watch.states();
    await eventually(() => gateway.count("list") >= 3);
    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);
    assert.deepEqual(await watch.takeEvents(), []);
    assert.deepEqual(await watch.states(), states);
  });
}

export function options(world) {
  pace(world);
  shapes(world);
  listeners(world);
}
