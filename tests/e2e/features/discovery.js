import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually } from "../../support/eventually.js";
import { customResource, newNamespace } from "../support/objects.js";
import { inPage, liveWatch, startWatch, summary } from "../support/probe.js";

/** The kind of the one object that each spelling finds in `namespace`. */
function kindsOf(page, spellings, namespace) {
  const find = async ({ clusterFor }, [spellings, namespace]) => {
    const kinds = {};
    for (const spelling of spellings) {
      const watch = clusterFor().cluster.watch(spelling, { namespace });
      await watch.ready;
      kinds[spelling] = watch.list().map((object) => `${object.apiVersion} ${object.kind}`)[0];
      watch.stop();
    }
    return kinds;
  };
  return inPage(page, find, [spellings, namespace]);
}

const resourcesOf = (page) => inPage(page, ({ clusterFor }) => clusterFor().cluster.resources());

/** Makes the real server answer in the form that it had before aggregated discovery. */
function forceOlderForm(gateway) {
  gateway.intercept = (request) => {
    if (request.headers.accept?.includes("apidiscovery")) request.headers.accept = "application/json";
  };
}

function names(world) {
  for (const [form, kind, short] of [
    ["aggregated", "Gadget", "gd"],
    ["older", "Gizmo", "gz"],
  ]) {
    it(`takes names as kubectl does, by ${form} discovery, beside a broken API group`, async (t) => {
      const { plane } = world;
      const { namespace } = await newNamespace(plane, ["web"]);
      const group = `${form}.example.com`;
      const custom = customResource(plane, group, kind, [short]);
      await custom.install();
      await custom.in(namespace).add("one");
      const broken = `broken-${group}`;
      const service = { namespace, name: "absent" };
      const spec = { group: broken, version: "v1", service, groupPriorityMinimum: 100, versionPriority: 1 };
      const path = "/apis/apiregistration.k8s.io/v1/apiservices";
      await plane.request("POST", path, { metadata: { name: `v1.${broken}` }, spec });
      t.after(() => plane.request("DELETE", `${path}/v1.${broken}`));
      await eventually(() => assert.rejects(plane.request("GET", `/apis/${broken}/v1`), { status: 503 }));
      const { page, gateway } = await world.watchedTab(t);
      if (form === "older") forceOlderForm(gateway);

      const singular = kind.toLowerCase();
      const customNames = [
        `${singular}s`,
        singular,
        short,
        kind,
        custom.name,
        `${singular}s.v1.${group}`,
        `${singular}s.${form}`,
      ];
      const expected = Object.fromEntries([
        ...["pods", "pod", "po", "Pod", "PODS"].map((name) => [name, "v1 Pod"]),
        ...customNames.map((name) => [name, `${group}/v1 ${kind}`]),
      ]);
      assert.deepEqual(await kindsOf(page, Object.keys(expected), namespace), expected);
      // The aggregator takes a moment to find that the group's discovery fails.
      await eventually(async () => {
        const errors = [];
        for (const name of [`absentees.${broken}`, "absentees"])
          errors.push(await (await startWatch(page, name)).firstError());
        assert.deepEqual(
          errors.map(({ code }) => code),
          ["server", "not-found"],
        );
        for (const { message } of errors) assert.match(message, new RegExp(`${broken}.* unavailable`));
      });
      assert.equal(
        gateway.requests.some(({ url }) => /^\/apis\/apps\/v1(\?|$)/.test(url)),
        form === "older",
      );
    });

    it(`lists the same resources as kubectl api-resources, by ${form} discovery`, async (t) => {
      const { page, gateway } = await world.watchedTab(t);
      if (form === "older") forceOlderForm(gateway);
      const resources = await resourcesOf(page);
      // kubectl prints what it found, and then fails, while another test has a broken API group.
      const printed = await world.plane
        .kubectl(["api-resources", "-o", "name"])
        .catch((error) => error.stdout);
      const builtIn = (list) => list.filter((name) => name && !name.endsWith("example.com")).sort();
      assert.deepEqual(
        builtIn(resources.map(({ plural, group }) => (group ? `${plural}.${group}` : plural))),
        builtIn(printed.split("\n")),
      );
      const { verbs, ...autoscalers } = resources.find(({ plural }) => plural === "horizontalpodautoscalers");
      assert.deepEqual(autoscalers, {
        group: "autoscaling",
        version: "v2",
        plural: "horizontalpodautoscalers",
        kind: "HorizontalPodAutoscaler",
        namespaced: true,
        shortNames: ["hpa"],
      });
      assert.ok(verbs.includes("watch"));
    });
  }
}

export function discovery(world) {
  it("waits for a CRD, empties when it is deleted, and recovers when it is made again", async (t) => {
    const { namespace } = await newNamespace(world.plane);
    const custom = customResource(world.plane, "late.example.com", "Latecomer");
    const watch = await startWatch(await world.tab(t), "latecomers", { namespace });
    const error = await watch.read("ready");
    assert.deepEqual([error.code, error.retrying], ["not-found", true]);

    await custom.install();
    await custom.in(namespace).add("first");
    await watch.equalsKubectl(world.plane, custom.name, "-n", namespace);

    await custom.uninstall();
    await watch.holds([]);
    await eventually(async () => (await watch.status()).error?.code === "not-found");

    await custom.install();
    await custom.in(namespace).add("second");
    await watch.equalsKubectl(world.plane, custom.name, "-n", namespace);
    assert.deepEqual(summary(await watch.takeEvents()), ["ADDED first", "DELETED first", "ADDED second"]);
  });

  it("prints every row again when a CRD's columns change", async (t) => {
    const { namespace } = await newNamespace(world.plane);
    const custom = customResource(world.plane, "columns.example.com", "Printer");
    await custom.install();
    await custom.in(namespace).add("one", { spec: { wanted: "3", ready: "2" } });
    const watch = await liveWatch(await world.tab(t), "printers", { namespace, as: "table" });
    for (const [jsonPath, cell] of [
      [".spec.wanted", "3"],
      [".spec.ready", "2"],
    ]) {
      await custom.setColumns([{ name: "Count", type: "string", jsonPath }]);
      await eventually(async () => {
        const shown = await watch.run(({ watch }) => [
          watch.status.state,
          watch.columns.map(({ name }) => name),
          watch.entries()[0].cells,
        ]);
        assert.deepEqual(shown, ["live", ["Name", "Count"], ["one", cell]]);
      });
    }
  });

  names(world);

  it("answers a typo with the nearest names", async (t) => {
    const page = await world.tab(t);
    for (const [typo, nearest] of [
      ["deploymnets", /deployments/],
      ["podz", /\bpods\b/],
    ]) {
      const error = await (await startWatch(page, typo)).read("ready");
      assert.equal(error.code, "not-found");
      assert.match(error.message, nearest);
    }
  });

  it("fails for good on a kind that cannot be watched", async (t) => {
    const page = await world.tab(t);
    const reviews = { group: "authentication.k8s.io", version: "v1", plural: "tokenreviews" };
    for (const resource of ["componentstatuses", "tokenreviews", reviews]) {
      const { error } = await (await startWatch(page, resource)).reaches("failed");
      assert.equal(error.retrying, false);
      assert.match(error.message, /watch/);
    }
  });

  it("ignores a namespace for a kind that has none, as kubectl does", async (t) => {
    const watch = await liveWatch(await world.tab(t), "priorityclasses", { namespace: "default" });
    await watch.equalsKubectl(world.plane, "priorityclasses", "-n", "default");
  });
}
