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

for (const [streamingLists, answer] of Object.entries({
  supported: /initial-events-end/,
  invalid: /"code":422/,
  error: /"type":"ERROR"/,
  ignored: /^[^\n]*"type":"ADDED"[^\n]*\n$/,
})) {
  test(`streaming lists can be "${streamingLists}", and the client needs none`, async (t) => {
    const server = await serverFor(t, { streamingLists });
    server.apply(pod("a"));
    const query = "watch=1&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true";
    const reader = (await server.fetch(`/api/v1/pods?${query}`)).body.getReader();
    assert.match(new TextDecoder().decode((await reader.read()).value), answer);
    const { watch, events } = await watched(server);
    assert.deepEqual([events, watch.status.state], [["ADDED a"], "live"]);
  });
}

test("bad input is refused with the cause and the cure", async (t) => {
  const server = await serverFor(t);
  assert.throws(() => server.apply([pod("a")]), /apply takes one object/);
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
