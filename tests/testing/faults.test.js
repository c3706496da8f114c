import assert from "node:assert/strict";
import { test } from "node:test";
import { pod, serverFor, watched } from "./setup.js";

/** Two writes that a replay reports one by one, and a list as one. */
function addAndChange(server) {
  server.apply(pod("a"));
  server.apply(pod("a", { labels: { n: "2" } }));
}

test("after drop(), the watch resumes and gets every event", async (t) => {
  const server = await serverFor(t);
  const { watch, events, errors } = await watched(server);
  server.faults.drop();
  addAndChange(server);
  await server.settled();
  assert.deepEqual([events, errors, watch.status.state], [["ADDED a", "MODIFIED a"], ["network"], "live"]);
});

test("after compact() too, it lists again and gets the net change", async (t) => {
  const server = await serverFor(t);
  const { watch, events } = await watched(server);
  server.faults.drop();
  addAndChange(server);
  server.faults.compact();
  await server.settled();
  assert.deepEqual([events, watch.status.state], [["ADDED a"], "live"]);
});

test("stall() holds back events and answers until clear()", async (t) => {
  const server = await serverFor(t);
  const open = await watched(server);
  server.faults.stall();
  addAndChange(server);
  const late = await watched(server);
  assert.deepEqual([open.events, open.errors, late.watch.status.state], [[], [], "connecting"]);
  server.faults.clear();
  await server.settled();
  assert.deepEqual([open.events, late.events], [["ADDED a", "MODIFIED a"], ["ADDED a"]]);
});

test("refuse() takes down one namespace until clear()", async (t) => {
  const server = await serverFor(t);
  const { watch } = await watched(server, { namespace: ["a", "b"] });
  server.faults.refuse(403, { namespace: "b" });
  for (const namespace of ["a", "b"]) server.apply(pod("web", { namespace }));
  await server.settled();
  const { a, b } = watch.status.namespaces;
  assert.deepEqual([watch.size, a.state, b.state, b.error.code], [1, "live", "stale", "forbidden"]);
  server.faults.clear();
  await server.settled();
  assert.deepEqual([watch.size, watch.status.state], [2, "live"]);
});

test("refuse() everywhere spares discovery for a 403, and not for a 401", async (t) => {
  const server = await serverFor(t);
  const statuses = () =>
    Promise.all(["/api/v1", "/api/v1/pods"].map(async (url) => (await server.fetch(url)).status));
  server.faults.refuse(403);
  assert.deepEqual(await statuses(), [200, 403]);
  server.faults.refuse(401);
  assert.deepEqual(await statuses(), [401, 401]);
});

test("settled() does not skip the Retry-After of throttle()", async (t) => {
  const server = await serverFor(t);
  const { watch, errors } = await watched(server);
  server.faults.throttle(600_000);
  await server.settled();
  server.faults.clear();
  await server.settled();
  assert.deepEqual([errors, watch.status.state], [["network", "throttled"], "stale"]);
  watch.retry();
  await server.settled();
  assert.equal(watch.status.state, "live");
});

test("throttle() ends by itself", async (t) => {
  const server = await serverFor(t);
  t.mock.timers.enable({ apis: ["Date"] });
  server.faults.throttle(1500);
  const { status, headers } = await server.fetch("/api");
  assert.deepEqual([status, headers.get("retry-after")], [429, "2"]);
  t.mock.timers.tick(1500);
  assert.equal((await server.fetch("/api")).status, 200);
});

test("refuse() takes a verb and a resource, as a role does, and the narrowest rule wins", async (t) => {
  const server = await serverFor(t);
  server.apply(pod("a", {}, { spec: { containers: [{ name: "app" }] } }));
  const open = await server.fetch("/api/v1/pods?watch=1");
  server.faults.refuse(500, { verb: "watch", resource: "nodes" });
  server.faults.refuse(403, { verb: "watch" });
  server.faults.refuse(403, { resource: "pods/log" });
  await assert.rejects(open.text(), /broke the connection/);
  const one = "namespaces/default/pods/a";
  const expected = {
    pods: 200,
    "pods?watch=true": 403,
    "nodes?watch=1": 500,
    [one]: 200,
    [`${one}/log`]: 403,
  };
  for (const [path, status] of Object.entries(expected)) {
    assert.equal((await server.fetch(`/api/v1/${path}`)).status, status, path);
  }
  assert.throws(() => server.faults.refuse(403, { verb: "read" }), /verb must be one of get, list/);
  assert.throws(() => server.faults.refuse(403, { resource: "deployments.apps" }), /as a role names it/);
});
