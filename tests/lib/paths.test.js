// Paths and resource names as people type them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { valuesAt } from "kubetide";
import { hearStates, pod, wire } from "./wire.js";

const POD = pod("a", 1, {
  metadata: { labels: { "app.kubernetes.io/name": "web", tier: "front" } },
  spec: {
    containers: [
      { image: "web:1", args: ["-a", "-b"], ports: [{ containerPort: 80 }, { containerPort: 0 }] },
      { image: "proxy:2" },
    ],
    nodeName: null,
  },
  status: { phase: "Running" },
});

test("every spelling of a path selects and reads the same values", async (t) => {
  const { cluster, live } = wire(t);
  const [entry] = (await live([POD])).watch.entries();
  const label = ["metadata", "labels", "app.kubernetes.io/name"];
  for (const [names, values, ...spellings] of [
    [
      ["status", "phase"],
      ["Running"],
      "status.phase",
      ".status.phase",
      "{.status.phase}",
      "$.status.phase",
      " status['phase'] ",
    ],
    [
      ["spec", "containers", "image"],
      ["web:1", "proxy:2"],
      "spec.containers[*].image",
      "{.spec.containers[*].image}",
    ],
    [["spec", "containers", "ports", "containerPort"], [80, 0], "spec.containers[*].ports[*].containerPort"],
    [["spec", "containers", "args"], ["-a", "-b"], "spec.containers.args[*]"],
    [
      label,
      ["web"],
      "metadata.labels.app\\.kubernetes\\.io/name",
      `metadata.labels["${label[2]}"]`,
      label.join("."),
    ],
    [["metadata", "uid"], ["uid-a"], ".metadata.uid"],
    [["spec", "nodeName"], []],
    [["status", "constructor"], []],
    [["status", "phase", "length"], []],
  ]) {
    for (const path of [names, ...spellings]) {
      const watch = cluster.watch("pods", { select: [path] });
      watch.stop();
      assert.deepEqual([watch.select, valuesAt(entry, path)], [[names], values], String(path));
    }
  }
});

test("valuesAt gives the same from an object's text as from the parsed object, on seeded objects", async (t) => {
  let seed = 3;
  const below = (bound) => {
    seed = (seed * 48271) % 2147483647;
    return seed % bound;
  };
  const KEYS = ["a", "b", 'é"\\🌊', "metadata"];
  const value = (depth) =>
    [
      () => [null, 0, false, "", -1.5, '}]"é'][below(6)],
      () => Array.from({ length: below(3) }, () => value(depth - 1)),
      ...Array(3).fill(() =>
        Object.fromEntries(KEYS.filter(() => below(4)).map((key) => [key, value(depth - 1)])),
      ),
    ][depth > 0 ? below(5) : 0]();
  const objects = Array.from({ length: 60 }, (_, i) =>
    pod(`p${100 + i}`, 1, { a: value(4), pad: "x".repeat([9, 900, 70_000][i % 3]), b: value(4) }),
  );
  const entries = (await wire(t).live(objects)).watch.entries();
  let found = 0;
  for (let round = 0; round < 40; round++) {
    const path = round
      ? Array.from({ length: 1 + below(4) }, (_, i) => KEYS[below(i ? 4 : 2)])
      : ["metadata"];
    for (const [index, entry] of entries.entries()) {
      const expected = path.reduce(
        (parts, key) => parts.flatMap((part) => [part[key]].flat(9)).filter((part) => part != null),
        [objects[index]],
      );
      found += expected.length;
      assert.deepEqual(valuesAt(entry, path), expected, `${entry.name} ${path}`);
    }
  }
  assert.ok(found > 500, `only ${found} values`);
});

test("a kubectl path keeps what it names, and valuesAt reads events and posted copies too", async (t) => {
  const { watch } = await wire(t).live([POD], { select: ["spec.containers[*].image", ".status.phase"] });
  assert.deepEqual(watch.list(), [
    pod("a", 1, { spec: { containers: [{ image: "web:1" }, { image: "proxy:2" }] }, status: POD.status }),
  ]);
  const event = await new Promise((resolve) => watch.on("added", resolve));
  for (const entry of [event, structuredClone(event)])
    assert.deepEqual(valuesAt(entry, "status.phase"), ["Running"]);
});

test("an index, a filter or a wildcard in a path is refused with the cure", (t) => {
  const { cluster } = wire(t);
  for (const path of [
    "spec.containers[0].image",
    "a[-1]",
    "a[0:2]",
    "a[]",
    'status.conditions[?(@.type=="Ready")].status',
  ])
    assert.throws(
      () => cluster.watch("pods", { select: [path] }),
      { name: "TypeError", message: /`select`.*write \[\*\]/ },
      path,
    );
  for (const path of ["spec..image", "..image", "spec.*.image", "spec.", ".", "", "a]b"])
    assert.throws(
      () => cluster.watch("pods", { select: [path] }),
      { name: "TypeError", message: /`select` must be a path/ },
      path,
    );
});

test("kind/name is one object", async (t) => {
  const { cluster, next } = wire(t);
  for (const [resource, path] of [
    ["pods/web.1", "/api/v1/pods"],
    [" deployment.apps/web.1 ", "/apis/apps/v1/deployments"],
  ]) {
    cluster.watch(resource);
    const request = await next();
    assert.deepEqual(
      [request.url.pathname, decodeURIComponent(request.param("fieldSelector"))],
      [path, "metadata.name=web.1"],
    );
  }
  assert.throws(() => cluster.watch("pods/web", { name: "api" }), { name: "TypeError", message: /`name`/ });
});

test("several kinds are told to use one watch for each, and nothing is asked", async (t) => {
  const { cluster, requests } = wire(t);
  for (const resource of [
    "all",
    "ALL",
    "pods,svc",
    "pods, svc",
    "pod/a,pod/b",
    "pods web",
    "pods/web/log",
    "pods/",
  ]) {
    const watch = cluster.watch(resource);
    hearStates(watch);
    await assert.rejects(
      watch.ready,
      { code: "invalid", retrying: false, message: /one watch for each kind\.$/ },
      resource,
    );
  }
  assert.equal(requests.length, 0);
});
