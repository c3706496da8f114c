import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually } from "../../support/eventually.js";
import { newNamespace, uniqueName } from "../support/objects.js";
import { liveWatch, summary } from "../support/probe.js";

export function scope(world) {
  it("takes a label selector as text, as a map and as a workload's, and follows pods in and out", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["bare"]);
    await pods.add("web", { labels: { app: "web", "example.com/tier": "front" } });
    await pods.add("db", { labels: { app: "db", "example.com/tier": "back" } });
    const page = await world.tab(t);
    const matchExpressions = [
      { key: "example.com/tier", operator: "In", values: ["front", "edge"] },
      { key: "canary", operator: "DoesNotExist" },
    ];
    const watches = [];
    for (const labelSelector of ["app in (web, www)", { app: "web" }, { matchExpressions }]) {
      watches.push(await liveWatch(page, "pods", { namespace, labelSelector }));
      assert.deepEqual(await watches.at(-1).names(), ["web"]);
    }

    await pods.label("web", { app: "old", canary: "yes" });
    await pods.label("db", { app: "web", "example.com/tier": "edge" });
    for (const watch of watches) {
      assert.deepEqual(summary(await watch.takeEvents(2)), ["DELETED web", "ADDED db"]);
    }
    await watches[0].equalsKubectl(world.plane, "pods", "-n", namespace, "-l", "app=web");
  });

  it("follows a field selector, a name, and both at once", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["one", "two"]);
    const page = await world.tab(t);
    const fieldSelector = "status.phase=Running";
    const running = await liveWatch(page, "pods", { namespace, fieldSelector });
    const named = await liveWatch(page, "pods", { namespace, name: "two" });
    const both = await liveWatch(page, "pods", { namespace, name: "two", fieldSelector });
    assert.deepEqual([await running.names(), await named.names(), await both.names()], [[], ["two"], []]);

    await pods.setStatus("one", { phase: "Running" });
    await pods.setStatus("two", { phase: "Running" });
    await running.equalsKubectl(world.plane, "pods", "-n", namespace, "--field-selector", fieldSelector);
    assert.deepEqual(summary(await named.takeEvents(1)), ["MODIFIED two"]);
    assert.deepEqual(summary(await both.takeEvents(1)), ["ADDED two"]);
  });

  it("watches every namespace by default, and tells equal names apart", async (t) => {
    const labels = { test: uniqueName("everywhere") };
    const spaces = [await newNamespace(world.plane), await newNamespace(world.plane)];
    for (const { pods } of spaces) await pods.add("twin", { labels });
    const watch = await liveWatch(await world.tab(t), "pods", { labelSelector: labels });
    await watch.equalsKubectl(world.plane, "pods", "-A", "-l", `test=${labels.test}`);
    const { namespace } = spaces[1];
    const get = ({ watch }, namespace) => watch.get("twin", namespace).metadata.namespace;
    assert.equal(await watch.run(get, namespace), namespace);
    await assert.rejects(watch.run(get), /namespace/);
  });

  it("watches a kind that has no namespace, with names that need escaping", async (t) => {
    const page = await world.tab(t);
    const labelSelector = "kubernetes.io/bootstrapping=rbac-defaults";
    const roles = await liveWatch(page, "clusterroles", { labelSelector });
    await roles.equalsKubectl(world.plane, "clusterroles", "-l", labelSelector);

    const name = "odd,name=a&b c\\d";
    const one = await liveWatch(page, "clusterroles", { name });
    await world.plane.request("POST", "/apis/rbac.authorization.k8s.io/v1/clusterroles", {
      metadata: { name },
    });
    await eventually(() => one.run(({ watch }, name) => watch.get(name)?.kind === "ClusterRole", name));
    assert.deepEqual(await one.names(), [name]);
  });

  it("works under a path prefix", async (t) => {
    const { namespace } = await newNamespace(world.plane, ["web"]);
    const proxy = await world.plane.startProxy({ args: ["--api-prefix=/k8s/"] });
    t.after(() => proxy.kill());
    const page = await world.tab(t, proxy.url);
    for (const url of ["/k8s", `${proxy.url}/k8s/`]) {
      assert.deepEqual(await (await liveWatch(page, "po", { namespace }, { url })).names(), ["web"]);
    }
  });
}
