// What a dashboard that already exists brings along: its own transport, and its own ways to name and pace things.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "kubetide";
import { fakeClock } from "../support/clock.js";
import { pod, serverFor, WIDGET_CRD } from "../testing/setup.js";

const names = (watch) => watch.entries().map(({ name }) => name);

/** A server on a fake clock, and a cluster whose requests go through `around`. `urls` has each of them. */
async function setUp(t, { around = (_url, send) => send(), ...options } = {}) {
  const server = await serverFor(t);
  const clock = fakeClock({ stepMs: 50 });
  t.after(clock.restore);
  const urls = [];
  const fetch = (url, init) => urls.push(url) && around(url, () => server.fetch(url, init));
  return { server, clock, urls, cluster: server.connect({ fetch, ...options }) };
}

const THROWS = {
  "the response": (response) => ({ response }),
  "a response whose body was read": async (response) => (await response.text()) && { response },
  "a status": ({ status }) => ({ status }),
  "a plain response": ({ status }) => ({ response: { status, data: {} } }),
};

for (const [what, fieldsOf] of Object.entries(THROWS)) {
  test(`a fetch that throws an error with ${what} is taken for that answer`, async (t) => {
    const around = async (_url, send) => {
      const response = await send();
      if (response.ok) return response;
      throw Object.assign(new Error("token secret"), await fieldsOf(response));
    };
    const { server, cluster } = await setUp(t, { around });
    server.faults.refuse(403);
    const watch = cluster.watch("pods");
    watch.on("error", () => {});
    await server.settled();
    assert.deepEqual([watch.status.reason, watch.status.error.code], ["refused", "forbidden"]);
    assert.ok(watch.status.retryAt > Date.now() + 1000);
    await assert.rejects(watch.ready, { code: "forbidden", httpStatus: 403 });
    assert.doesNotMatch(watch.status.error.message, /secret/);
    assert.equal((await cluster.fetch("/api/v1/pods")).status, 403);
  });
}

test("a kind may be named by apiVersion and kind, or by group, version and kind", async (t) => {
  const { server, cluster, urls } = await setUp(t);
  server.apply([
    pod("web"),
    WIDGET_CRD,
    { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" } },
  ]);
  const builtIn = [
    { apiVersion: "v1", kind: "Pod", name: "other", uid: "1" },
    { group: "", version: "v1", kind: "Pod" },
    { version: "v1", kind: "Pod" },
  ].map((kind) => cluster.watch(kind));
  await server.settled();
  assert.deepEqual(builtIn.map(names), [["web"], ["web"], ["web"]]);
  assert.ok(urls.every((url) => url.includes("/api/v1/pods")));
  const custom = [
    { apiVersion: "example.com/v1", kind: "Widget" },
    { group: "example.com", version: "v1", kind: "Widget" },
  ].map((kind) => cluster.watch(kind));
  const unserved = cluster.watch({ apiVersion: "example.com/v2", kind: "Widget" });
  unserved.on("error", () => {});
  await server.settled();
  assert.deepEqual([custom.map(names), unserved.status.error.code], [[["w"], ["w"]], "not-found"]);
  for (const [kind, message] of [
    [{ kind: "Pod" }, /resource\.version.*apiVersion/],
    [{ apiVersion: "v1" }, /resource\.plural.*kind/],
    [{ apiVersion: "a/b/c", kind: "Pod" }, /resource\.apiVersion/],
    [{ apiVersion: "v1", kind: "Pod/web" }, /resource\.kind/],
  ])
    assert.throws(() => cluster.watch(kind), { name: "TypeError", message });
});

test("watch: false only lists, stays live by default, and shares nothing with a watch", async (t) => {
  const { server, clock, cluster, urls } = await setUp(t);
  const polled = cluster.watch("pods", { watch: false });
  const states = new Set();
  await server.settled();
  polled.on("status", ({ state }) => states.add(state));
  server.apply(pod("web"));
  await clock.pass(61_000);
  assert.deepEqual([names(polled), [...states], polled.status.pollMs], [["web"], ["live"], 15_000]);
  assert.deepEqual([urls.length, urls.filter((url) => url.includes("watch"))], [5, []]);
  const watched = cluster.watch("pods", { pollMs: 15_000 });
  await server.settled();
  assert.equal(watched.status.pollMs, undefined);
});

test("a user who may list but not watch is never live, on a quiet cluster too", async (t) => {
  const { server, clock, cluster } = await setUp(t);
  server.apply(pod("web"));
  server.faults.refuse(403, { verb: "watch" });
  const watch = cluster.watch("pods");
  const states = new Set();
  watch.on("status", ({ state }) => states.add(state));
  await server.settled();
  await clock.pass(40_000);
  assert.deepEqual(
    [states.has("live"), watch.status.attempt > 2, watch.status.reason],
    [false, true, "refused"],
  );
});

test("limit keeps the first so many, asks for little more, and says whether there are others", async (t) => {
  const { server, clock, cluster, urls } = await setUp(t);
  const all = Array.from({ length: 2500 }, (_, i) => `pod-${String(i).padStart(4, "0")}`);
  server.apply(all.map((name) => pod(name)));
  for (const [limit, more, pages] of [
    [1, true, ["2"]],
    [1500, true, ["751", "751"]],
    [2499, true, ["834", "834", "834"]],
    [2500, undefined, ["834", "834", "834"]],
  ]) {
    urls.length = 0;
    const watch = cluster.watch("pods", { watch: false, limit });
    await server.settled();
    assert.deepEqual(
      [names(watch), watch.status.state, watch.status.more],
      [all.slice(0, limit), "live", more],
    );
    assert.deepEqual(
      urls.map((url) => new URL(url).searchParams.get("limit")),
      pages,
    );
    watch.stop();
  }
  const few = cluster.watch("pods", { watch: false, limit: 2, pollMs: 1000 });
  await server.settled();
  server.apply(pod("a"));
  await clock.pass(1100);
  assert.deepEqual(names(few), ["a", all[0]]);
  const whole = cluster.watch("pods", { from: few.snapshot() });
  assert.equal(whole.size, 0);
  assert.throws(() => cluster.watch("pods", { limit: 2 }), /`limit` must be given with `watch: false`/);
});

test("batchMs spaces batches and subscribers, and holds back neither events nor a status", async (t) => {
  const { server, clock, cluster } = await setUp(t);
  const watch = cluster.watch("pods", { batchMs: 500 });
  await server.settled();
  const [batches, values, events] = [[], [], []];
  watch.on("batch", (batch) => batches.push({ at: Date.now(), size: batch.length }));
  watch.subscribe(({ status }) => values.push(status.state));
  watch.on("event", () => events.push(Date.now()));
  for (let i = 0; i < 40; i++) {
    server.apply(pod(`pod-${i}`));
    await clock.pass(50);
  }
  assert.ok(new Set(events).size > 30);
  assert.ok(
    batches.length >= 4 && values.length <= batches.length + 1,
    `${batches.length}, ${values.length}`,
  );
  assert.ok(batches.every(({ at }, i) => i === 0 || at - batches[i - 1].at >= 500));
  await server.settled();
  assert.equal(
    batches.reduce((sum, { size }) => sum + size, 0),
    40,
  );
  server.faults.refuse(503);
  server.faults.drop();
  await clock.pass(100);
  assert.equal(values.at(-1), "stale");
});

const BUFFERS = {
  nothing: (response) => response,
  "whole replies": async (response) => new Response(await response.arrayBuffer(), response),
  bodies: (response) =>
    new Response(
      new ReadableStream({
        async start(body) {
          body.enqueue(new Uint8Array(await response.arrayBuffer()));
          body.close();
        },
      }),
      response,
    ),
};

for (const [what, buffer] of Object.entries(BUFFERS)) {
  test(`a proxy that buffers ${what} gives ${what === "nothing" ? "no" : "one"} warning`, async (t) => {
    const warned = t.mock.method(console, "warn", () => {});
    const { server, clock, cluster } = await setUp(t, { around: async (_url, send) => buffer(await send()) });
    const watch = cluster.watch("pods");
    watch.on("error", () => {});
    await server.settled();
    for (let i = 0; i < 20; i++) {
      server.apply(pod(`pod-${i}`));
      await clock.pass(5000);
    }
    const warnings = warned.mock.calls.map((call) => call.arguments[0]);
    assert.equal(warnings.length, what === "nothing" ? 0 : 1);
    for (const warning of warnings) assert.match(warning, /buffers watches.*buffering off.*"websocket"/);
  });
}

test('transport: "websocket" needs `webSocket` where the browser\'s own would lack the credentials', () => {
  const url = "http://cluster.test";
  for (const credentials of [{ headers: { a: "b" } }, { fetch() {} }, { credentials: "omit" }])
    assert.throws(
      () => connect({ url, transport: "websocket", ...credentials }),
      /`webSocket` must be given/,
    );
});
