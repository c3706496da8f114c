import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { connect, KubetideError } from "kubetide";
import { hearStates, pod, soon, wire } from "./wire.js";

const firstError = (watch) => new Promise((resolve) => watch.on("error", resolve));
const html = (status) => new Response("<html>", { status, headers: { "content-type": "text/html" } });

const FAULTS = [
  [
    "a missing role",
    (r) => r.refuse(403),
    "forbidden",
    403,
    /list and watch on "deployments" in API group "apps" in namespace "ns"/,
  ],
  [
    "a proxy's own 403",
    (r) => r.respond(new Response("Forbidden", { status: 403 })),
    "forbidden",
    403,
    /accept-hosts/,
  ],
  ["a bad token", (r) => r.refuse(401), "unauthorized", 401, /headers/],
  [
    "a login redirect",
    (r) => r.respond(Response.redirect("http://login.test")),
    "unauthorized",
    302,
    /Sign in/,
  ],
  ["a web server", (r) => r.respond(html(200)), "protocol", 200, /200 with an HTML page.*kubectl proxy/],
  ["a web server's 404", (r) => r.respond(html(404)), "not-found", 404, /`url`/],
  ["a gateway", (r) => r.respond(html(502)), "server", 502, /502/],
  ["a busy server", (r) => r.refuse(429, "slow down"), "throttled", 429, /slow down/],
  ["a rejection that is no Error", (r) => r.reject(null), "network", undefined, /cluster\.test/],
  ["a fetch that gives no Response", (r) => r.respond(7), "network", undefined, /cluster\.test/],
  [
    "a chunk that is no bytes",
    (r) => r.respond(new Response(new ReadableStream({ start: (body) => body.enqueue("text") }))),
    "network",
    undefined,
    /cluster\.test/,
  ],
  ["a body that is no JSON", (r) => r.write("{oops\n"), "protocol", undefined, /not valid/],
  [
    "an endless string",
    (r) => r.write(`{"a":"${"x".repeat(3000)}`),
    "limit",
    undefined,
    /limits\.maxObjectBytes/,
  ],
  ["deep nesting", (r) => r.write(`{"object":${"[".repeat(1500)}\n`), "limit", undefined, /limits\.maxDepth/],
];

for (const [name, answer, code, httpStatus, message] of FAULTS) {
  test(`${name} gives the cause and the cure, and is retried`, async (t) => {
    const { cluster, next } = wire(t, { limits: { maxObjectBytes: 2000 } });
    const watch = cluster.watch("deploy", { namespace: "ns" });
    const heard = firstError(watch);
    answer(await next());
    const error = await heard;
    assert.ok(error instanceof KubetideError);
    assert.deepEqual(
      { ...error },
      { name: "KubetideError", code, httpStatus, resource: "deploy", namespace: "ns", retrying: true },
    );
    assert.match(error.message, message);
    assert.equal(watch.status.error, error);
    await next();
  });
}

test("a bad selector is final, and says what the server said", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods", { labelSelector: "a in" });
  const states = hearStates(watch);
  (await next()).refuse(400, "unable to parse requirement");
  (await next()).refuse(400, "unable to parse requirement");
  await assert.rejects(watch.ready, {
    code: "invalid",
    retrying: false,
    message: /unable to parse.*labelSelector/,
  });
  assert.deepEqual(states, ["connecting", "failed"]);
});

test("ready waits through an outage, rejects on a refusal, and the watch still recovers", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods");
  hearStates(watch);
  (await next()).refuse(503);
  (await next()).refuse(403);
  await assert.rejects(watch.ready, { code: "forbidden" });
  (await next()).sync(1, []);
  await soon(() => assert.deepEqual([watch.status.state, watch.status.error], ["live", undefined]));
});

test("Retry-After, in seconds or as a date, sets the next try, and retry() skips it", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods");
  hearStates(watch);
  for (const [i, value] of ["120", new Date(Date.now() + 150_000).toUTCString()].entries()) {
    const before = Date.now();
    (await next()).refuse(429, "", { "retry-after": value });
    await soon(() => watch.status.attempt === i + 1);
    assert.ok(watch.status.retryAt >= before + 119_990);
    watch.retry();
  }
  await next();
});

test("with no error or status listener, an error goes to the console once", async (t) => {
  const printed = t.mock.method(console, "error", () => {});
  const { cluster, next } = wire(t);
  cluster.watch("pods");
  for (let i = 0; i < 3; i++) (await next()).refuse(503);
  await next();
  assert.equal(printed.mock.callCount(), 1);
  assert.match(printed.mock.calls[0].arguments[0], /pods.*503/);
});

test("a listener of the cluster's status keeps errors off the console", async (t) => {
  const printed = t.mock.method(console, "error", () => {});
  const { cluster, next } = wire(t);
  cluster.on("status", () => {});
  cluster.watch("pods");
  (await next()).refuse(403);
  await next();
  assert.equal(printed.mock.callCount(), 0);
  assert.doesNotMatch(cluster.status.error.message, /pollMs/, "polling is no cure for a refused list");
});

test("headers are asked for before each request, afresh after a 401, and never logged", async (t) => {
  const asked = [];
  const headers = async ({ refresh }) => ({ Authorization: `Bearer secret-${asked.push(refresh)}` });
  const { cluster, next, logs } = wire(t, { headers, credentials: "include" });
  const watch = cluster.watch("pods");
  (await next()).refuse(401);
  const list = await next();
  const { init } = list;
  list.sync(1, [pod("a", 1)]);
  await watch.ready;
  assert.deepEqual(
    [asked, init.headers.Authorization, init.credentials],
    [[false, true, false], "Bearer secret-2", "include"],
  );
  assert.doesNotMatch(JSON.stringify(logs), /secret/);
});

test("a headers function that throws or gives an invalid value is unauthorized, with no token in the error", async (t) => {
  for (const headers of [
    () => Promise.reject(new Error("no session")),
    () => ({ Authorization: "secret\nx" }),
  ]) {
    const { cluster, requests } = wire(t, { headers });
    const error = await firstError(cluster.watch("pods"));
    assert.deepEqual([error.code, requests.length], ["unauthorized", 0]);
    assert.doesNotMatch(inspect(error), /secret/);
  }
});

test("requireAll keeps what was thrown as the cause", async (t) => {
  const cause = new Error("no session");
  const { cluster } = wire(t, { headers: () => Promise.reject(cause) });
  const watch = cluster.watch("pods", { namespace: ["a", "b"], requireAll: true });
  hearStates(watch);
  await assert.rejects(watch.ready, (error) => error.cause === cause && !error.retrying);
});

test("a fetch that never answers times out and is aborted", async (t) => {
  const { cluster, next } = wire(t, { connectTimeoutMs: 20 });
  const heard = firstError(cluster.watch("pods"));
  const { init } = await next();
  assert.match((await heard).message, /connectTimeoutMs/);
  assert.equal(init.signal.aborted, true);
});

test("a polyfill's body, which is only an async iterable, works", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods");
  const body = (async function* () {
    yield Buffer.from(JSON.stringify({ metadata: { resourceVersion: "3" }, items: [pod("a", 1)] }));
  })();
  (await next()).respond({ status: 200, headers: new Map(), body });
  await watch.ready;
  assert.equal(watch.size, 1);
});

test("a byte stream is read to its end, however it closes", async (t) => {
  // Longer than the buffer that it is read into.
  const items = Array.from({ length: 2000 }, (_, i) => pod(`pod-${i}`, 1));
  for (const closesLater of [false, true]) {
    const { cluster, next } = wire(t);
    const watch = cluster.watch("pods");
    const start = (controller) => {
      controller.enqueue(
        new TextEncoder().encode(JSON.stringify({ metadata: { resourceVersion: "3" }, items })),
      );
      if (closesLater) void soon(() => watch.size === items.length).then(() => controller.close());
      else controller.close();
    };
    (await next()).respond(new Response(new ReadableStream({ type: "bytes", start })));
    await soon(() => watch.status.state === "live");
    assert.equal(watch.size, items.length);
  }
});

test("a body in tiny or huge chunks is read intact", async (t) => {
  for (const [data, size] of [
    ["é🌊", 1],
    ["é🌊".repeat(100_000), 1e9],
  ]) {
    const { cluster, next } = wire(t);
    const watch = cluster.watch("pods");
    const bytes = Buffer.from(
      JSON.stringify({ metadata: { resourceVersion: "3" }, items: [pod("a", 1, { data })] }),
    );
    const start = (body) => {
      for (let at = 0; at < bytes.length; at += size) body.enqueue(bytes.subarray(at, at + size));
      body.close();
    };
    (await next()).respond(new Response(new ReadableStream({ start })));
    await watch.ready;
    assert.equal(watch.list()[0].data, data);
  }
});

test("a silent watch is aborted by the timer, and checked", async (t) => {
  const { live, next } = wire(t, { staleAfterMs: 2000 });
  const { stream } = await live([]);
  assert.deepEqual([(await next()).param("limit"), stream.cancelled], ["1", true]);
});

test("the same page with a new token each time is a protocol error, with backoff", async (t) => {
  const { cluster, next } = wire(t, { backoff: {} });
  const watch = cluster.watch("pods");
  const heard = firstError(watch);
  for (const token of ["one", "two"])
    (await next()).json({ metadata: { resourceVersion: "3", continue: token }, items: [pod("a", 1)] });
  assert.deepEqual([(await heard).code, watch.status.retryAt > Date.now() + 1000], ["protocol", true]);
  assert.match((await heard).message, /repeat.*`continue`/);
});

test("with no page and no url, connect works and the watch says what to give", async () => {
  const watch = connect().watch("pods");
  hearStates(watch);
  await assert.rejects(watch.ready, { code: "invalid", message: /`url`/, retrying: false });
});

test("a 429 from a server that is starting is not called overload", async (t) => {
  const { cluster, next } = wire(t);
  const heard = firstError(cluster.watch("pods"));
  (await next()).refuse(429, "storage is (re)initializing");
  const { code, message, serverMessage } = await heard;
  assert.deepEqual([code, serverMessage], ["throttled", "storage is (re)initializing"]);
  assert.match(message, /while it starts/);
  assert.doesNotMatch(message, /overload/);
});

test("a message calls the core group by a name", async (t) => {
  const { cluster, next } = wire(t);
  const heard = firstError(cluster.watch("bindings"));
  const stale = (name) => ({ metadata: { name }, versions: [{ version: "v1", freshness: "Stale" }] });
  const resources = [{ resource: "deployments", responseKind: { kind: "Deployment" } }];
  const apps = { metadata: { name: "apps" }, versions: [{ version: "v1", resources }] };
  for (const request of [await next(), await next()])
    request.json({ items: request.url.pathname === "/api" ? [stale("")] : [apps, stale("example.com")] });
  assert.match((await heard).message, /It may be in core and example\.com,/);
});
