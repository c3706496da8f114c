import assert from "node:assert/strict";
import { test } from "node:test";
import { createTestServer } from "kubetide/testing";
import { root, startProcess } from "../support/processes.js";
import { pod, serverFor, watched } from "./setup.js";

test("settled() waits until every listener has each write", async (t) => {
  const server = await serverFor(t);
  server.apply(pod("a"));
  const { watch, events } = await watched(server, {}, "po");
  const batched = [];
  watch.on("batch", (batch) => batched.push(...batch.map((event) => event.name)));
  const stored = server.apply(pod("b", {}, { status: { phase: "Running" } }));
  server.apply(pod("a", { labels: { app: "web" } }));
  server.apply(pod("a", { labels: { app: "web" } }));
  assert.deepEqual([server.remove(pod("a")), server.remove(pod("a"))], [true, false]);
  await server.settled();
  assert.deepEqual(events, ["ADDED a", "ADDED b", "MODIFIED a", "DELETED a"]);
  assert.deepEqual([watch.list(), watch.status.state, batched.includes("b")], [[stored], "live", true]);
});

test("an object applied with a new uid replaces the old one", async (t) => {
  const server = await serverFor(t);
  server.apply(pod("a"));
  const { events } = await watched(server, { initial: false });
  const created = "2020-01-01T00:00:00Z";
  const { metadata } = server.apply(pod("a", { uid: "second", creationTimestamp: created }));
  await server.settled();
  assert.deepEqual(
    [events, metadata.uid, metadata.creationTimestamp],
    [["DELETED a", "ADDED a"], "second", created],
  );
});

test("removing a namespace removes what is in it", async (t) => {
  const server = await serverFor(t);
  const namespace = server.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: "team" } });
  for (const name of ["team", "team-b"]) server.apply(pod(name, { namespace: name }));
  const { events } = await watched(server, { initial: false });
  server.remove(namespace);
  await server.settled();
  assert.deepEqual(events, ["DELETED team"]);
});

test("more writes at once than a watcher's queue holds all arrive, in order", async (t) => {
  const server = await serverFor(t);
  const { watch, events } = await watched(server);
  const names = Array.from({ length: 2500 }, (_, index) => `pod-${index}`);
  for (const name of names) server.apply(pod(name));
  await server.settled();
  assert.deepEqual([events, watch.status.state], [names.map((name) => `ADDED ${name}`), "live"]);
});

test("bad input is refused with the cause and the cure", async (t) => {
  const server = await serverFor(t);
  assert.throws(() => server.apply("kind: Pod"), /apply takes an object, an array of them or a List/);
  assert.throws(() => server.apply({ metadata: { name: "a" } }), /needs apiVersion and kind/);
  assert.throws(
    () => server.apply({ ...pod("a"), kind: "Deployment" }),
    /did you mean Deployment in apps\/v1/,
  );
  assert.throws(() => server.apply({ ...pod("a"), kind: "Widget" }), /CustomResourceDefinition first/);
  assert.throws(() => server.apply({ ...pod("a"), metadata: "a" }), /name or generateName is required/);
  assert.throws(() => server.apply(pod("a", { labels: { replicas: 3 } })), /"replicas": 3 is not a label/);
  assert.throws(
    () => server.apply(pod("a", {}, JSON.parse(`${'{"a":'.repeat(128)}1${"}".repeat(128)}`))),
    /recursion/,
  );
  assert.throws(() => server.faults.refuse(200), /400 to 599/);
  assert.throws(() => server.faults.refuse(403, { namespace: "" }), /one name/);
  assert.throws(() => server.faults.throttle("1s"), /milliseconds/);
  await assert.rejects(createTestServer({ pods: 3 }), /no option "pods"/);
  assert.equal(server.apply(pod("a")).metadata.namespace, "default");
});

test("no value in any field can crash a write or a table", async (t) => {
  const server = await serverFor(t);
  const fields = [
    "containers",
    "containerStatuses",
    "conditions",
    "template",
    "selector",
    "ports",
    "rules",
    "replicas",
  ];
  const kinds = { v1: ["Pod", "Node", "Service", "Event"], "apps/v1": ["Deployment"], "batch/v1": ["Job"] };
  for (const odd of [
    null,
    -1e300,
    2 ** 62,
    '\u0001"\0',
    [],
    [null, 1, { restartCount: 2 ** 62 }],
    { a: {} },
  ]) {
    const part = Object.fromEntries(fields.map((field) => [field, odd]));
    for (const [apiVersion, kind] of Object.entries(kinds).flatMap(([v, all]) =>
      all.map((one) => [v, one]),
    )) {
      const metadata = { name: "a", creationTimestamp: odd, generation: odd, finalizers: odd };
      for (const spec of [odd, part])
        server.apply({ apiVersion, kind, metadata, spec, status: spec, series: odd });
      const path = `/api${apiVersion === "v1" ? "" : "s"}/${apiVersion}/${kind.toLowerCase()}s`;
      const reply = await server.fetch(path, {
        headers: { accept: "application/json;as=Table;v=v1;g=meta.k8s.io" },
      });
      const { rows, columnDefinitions } = await reply.json();
      assert.equal(rows[0].cells.length, columnDefinitions.length);
    }
  }
});

test("close() stops the watches, is safe twice, and lets Node exit", async () => {
  const program = `
    const server = await (await import("kubetide/testing")).createTestServer();
    const watch = server.connect().watch("pods");
    await server.fetch("/api/v1/pods?watch=1&timeoutSeconds=3600");
    await watch.ready;
    server.close();
    server.close();
    console.log(watch.status.state, await server.fetch("/api").catch((error) => error.message));`;
  const node = startProcess(process.execPath, ["--input-type=module", "-e", program], { cwd: root });
  const timer = setTimeout(node.kill, 25_000);
  assert.equal((await node.ended().finally(() => clearTimeout(timer))).code, 0);
  assert.match(node.output(), /^stopped .*closed/);
});

test("apply takes an array or a List, as YAML parsers and kubectl give them", async (t) => {
  const server = await serverFor(t);
  const names = (objects) => objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
  const custom = { apiVersion: "example.com/v1", kind: "AllowList", metadata: { name: "c" }, items: [] };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "allowlists.example.com" },
    spec: {
      group: "example.com",
      scope: "Cluster",
      names: { plural: "allowlists", kind: "AllowList" },
      versions: [{ name: "v1" }],
    },
  };
  assert.deepEqual(names(server.apply([pod("a"), null, { kind: "List", items: [custom, crd] }])), [
    "Pod a",
    "AllowList c",
    "CustomResourceDefinition allowlists.example.com",
  ]);
  const podList = { apiVersion: "v1", kind: "PodList", items: [{ metadata: { name: "b" } }] };
  assert.deepEqual(names(server.apply(podList).items), ["Pod b"]);
  assert.throws(() => server.apply([pod("c"), pod("d/e")]), /manifest 2 of 2: Pod "d\/e" is invalid/);
  assert.deepEqual((await watched(server)).events, ["ADDED a", "ADDED b", "ADDED c"]);
});

test("metrics are served once applied: no uid, no version, no pages, no watch and no writes", async (t) => {
  const server = await serverFor(t);
  const group = "/apis/metrics.k8s.io/v1beta1";
  const get = async (path, init) => (await server.fetch(group + path, init)).json();
  assert.equal((await get("")).code, 404);
  const containers = ["5m", "7m"].map((cpu) => ({ usage: { cpu, memory: "1Mi" } }));
  const metrics = (name) => ({
    apiVersion: "metrics.k8s.io/v1beta1",
    kind: "PodMetrics",
    metadata: { name, uid: "mine", labels: { name } },
    window: "15s",
    containers,
  });
  server.apply(["a", "b", "c"].map(metrics));
  server.remove(metrics("c"));
  assert.deepEqual(
    (await get("")).resources.map(({ name, verbs }) => `${name} ${verbs}`),
    ["nodes get,list", "pods get,list"],
  );
  const { kind, metadata, items } = await get("/pods?limit=1");
  assert.deepEqual([kind, metadata, items.length], ["PodMetricsList", {}, 2]);
  assert.deepEqual(Object.keys(items[0].metadata), ["creationTimestamp", "labels", "name", "namespace"]);
  const headers = { accept: "application/json;as=Table;v=v1;g=meta.k8s.io" };
  const { rows } = await get("/pods?labelSelector=name=b", { headers });
  assert.deepEqual(
    rows.map(({ cells }) => cells),
    [["b", "12m", "2Mi", "15s"]],
  );
  assert.equal((await get("/pods?watch=1")).code, 405);
  assert.equal((await get("/namespaces/default/pods/a", { method: "DELETE" })).code, 405);
});

test("writeLog and restartContainer work on a bare pod, and name what is wrong", async (t) => {
  const server = await serverFor(t);
  const web = { pod: "web" };
  const read = async (query) =>
    (await server.fetch(`/api/v1/namespaces/default/pods/web/log?${query}`)).text();
  assert.throws(() => server.writeLog(web, "a"), /no pod "web" in namespace "default"/);
  server.apply(pod("web"));
  assert.throws(() => server.writeLog(web, "a"), /has no spec.containers/);
  server.apply(pod("web", {}, { spec: { containers: [{ name: "app" }] } }));
  assert.throws(() => server.writeLog(web, { text: "a", time: "soon" }), /cannot read the time/);
  assert.throws(() => server.writeLog(web, [3]), /writeLog takes text/);
  server.writeLog(web, "a\n\nb\n");
  server.restartContainer({ ...web, exitCode: 137 });
  server.writeLog({ ...web, previous: true }, "c");
  server.writeLog(web, { text: "d", time: "2024-05-01T12:00:00.1234567+02:00" });
  assert.deepEqual(
    [await read("previous=1"), await read("timestamps=1")],
    ["a\n\nb\nc\n", "2024-05-01T10:00:00.123456700Z d\n"],
  );
  const [{ restartCount, lastState }] = (await watched(server)).watch.list()[0].status.containerStatuses;
  assert.deepEqual([restartCount, lastState.terminated.exitCode], [1, 137]);
});
