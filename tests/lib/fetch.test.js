import assert from "node:assert/strict";
import { test } from "node:test";
import { soon, wire } from "./wire.js";

const PATH = "/api/v1/namespaces/ns/pods/web";

function withTokens(t) {
  const asked = [];
  return {
    asked,
    ...wire(t, { headers: ({ refresh }) => ({ Authorization: `Bearer ${asked.push(refresh)}` }) }),
  };
}

test("it adds the URL and the credentials, lets the caller's headers win, and resolves for any status", async (t) => {
  const headers = { Authorization: "Bearer a", "X-Team": "ours" };
  const { cluster, next } = wire(t, { url: "http://cluster.test/k8s/", headers, credentials: "include" });
  const init = {
    method: "PATCH",
    body: "{}",
    headers: new Headers({ "x-team": "theirs" }),
    redirect: "follow",
  };
  const reply = cluster.fetch(`${PATH}?dryRun=All#part`, init);
  const request = await next();
  request.refuse(409, "conflict");
  assert.deepEqual([(await reply).status, (await (await reply).json()).message], [409, "conflict"]);
  const { signal: _, ...sent } = request.init;
  assert.equal(request.url.href, `http://cluster.test/k8s${PATH}?dryRun=All`);
  assert.deepEqual(sent, {
    method: "PATCH",
    body: "{}",
    headers: { Authorization: "Bearer a", "x-team": "theirs" },
    redirect: "manual",
    credentials: "include",
    cache: "no-store",
  });
});

test("a write is repeated once after a 401, with new credentials", async (t) => {
  const { cluster, next, asked, requests } = withTokens(t);
  const reply = cluster.fetch(PATH, { method: "PUT", body: "{}" });
  (await next()).refuse(401);
  (await next()).refuse(401);
  assert.equal((await reply).status, 401);
  assert.deepEqual(asked, [false, true]);
  assert.deepEqual(
    requests.map(({ init }) => [init.body, init.headers.Authorization]),
    [
      ["{}", "Bearer 1"],
      ["{}", "Bearer 2"],
    ],
  );
});

test("nothing else is repeated: a stream body, a 5xx, a 429, a redirect or a broken connection", async (t) => {
  for (const [body, answer, outcome] of [
    [new Blob(["{}"]).stream(), (request) => request.refuse(401), 401],
    ["{}", (request) => request.refuse(503), 503],
    ["{}", (request) => request.refuse(429), 429],
    ["{}", (request) => request.respond(Response.redirect("http://login.test", 307)), 307],
    ["{}", (request) => request.reject(new TypeError("reset")), "network"],
  ]) {
    const { cluster, next, requests } = withTokens(t);
    const reply = cluster.fetch(PATH, { method: "POST", body }).catch((error) => ({ status: error.code }));
    answer(await next());
    assert.deepEqual([(await reply).status, requests.length], [outcome, 1]);
  }
});

test("no path leaves the cluster's origin or prefix", async (t) => {
  const { cluster, next, requests } = wire(t, { url: "http://cluster.test/k8s" });
  const leaving = [
    "http://other.test/api",
    "//other.test/api",
    "\\\\other.test",
    "/\t/../../x",
    "../x",
    "/api/../../k8s-2",
  ];
  const hidden = [
    "/%2e%2e/x",
    "/api/..%2f..%2fx",
    "/api/%2E.%5Cx",
    "/api\\..\\..\\x",
    "/..;/x",
    new URL("http://cluster.test/k8s"),
    null,
  ];
  for (const path of [...leaving, ...hidden])
    await assert.rejects(cluster.fetch(path), { name: "TypeError", message: /`path`/ }, String(path));
  assert.equal(requests.length, 0);
  for (const [path, expected] of [
    ["api/v1", "/k8s/api/v1"],
    ["/apis/../api", "/k8s/api"],
    ["/api/a..b/system:node", "/k8s/api/a..b/system:node"],
    ["@other.test", "/k8s/@other.test"],
  ]) {
    cluster.fetch(path).catch(() => {});
    assert.equal((await next()).url.href, `http://cluster.test${expected}`);
  }
});

test("an abort rejects with its reason, and close ends requests and open bodies", async (t) => {
  const { cluster, next } = wire(t);
  const abort = new AbortController();
  const aborted = cluster.fetch(PATH, { signal: abort.signal });
  await next();
  abort.abort(new Error("changed my mind"));
  await assert.rejects(aborted, /changed my mind/);

  const following = cluster.fetch(`${PATH}/log?follow=true`);
  const log = (await next()).write("one\n");
  const reader = (await following).body.getReader();
  assert.equal(new TextDecoder().decode((await reader.read()).value), "one\n");
  const waiting = cluster.fetch(PATH);
  cluster.close();
  for (const ended of [waiting, reader.read(), cluster.fetch(PATH)])
    await assert.rejects(ended, { code: "stopped" });
  await soon(() => log.cancelled);
});
