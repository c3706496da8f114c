import assert from "node:assert/strict";
import { test } from "node:test";
import { pod, serverFor } from "./setup.js";

const linesOf = async (response) => (await response.text()).split("\n").filter(Boolean).map(JSON.parse);

test("takes any base URL, a relative one, a URL and a Request", async (t) => {
  const { fetch } = await serverFor(t);
  const request = new Request("https://example.com/k8s/api/v1/namespaces/api/pods", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(pod("a")),
  });
  assert.equal((await fetch(request)).status, 201);
  const path = "api/v1/namespaces/api/pods/a";
  for (const url of [path, `/${path}`, `/api/proxy/${path}`, new URL(`http://localhost:8001/${path}`)]) {
    assert.equal((await (await fetch(url)).json()).metadata.name, "a", String(url));
  }
});

test("an abort rejects the request, or the read", async (t) => {
  const server = await serverFor(t);
  await assert.rejects(server.fetch("/api", { signal: AbortSignal.abort() }), { name: "AbortError" });
  const abort = new AbortController();
  const reading = (await server.fetch("/api/v1/pods?watch=1", { signal: abort.signal })).text();
  server.faults.stall();
  const asking = server.fetch("/api", { signal: abort.signal });
  abort.abort();
  await Promise.all([reading, asking].map((promise) => assert.rejects(promise, { name: "AbortError" })));
});

test("a watcher that does not read is closed after 1,000 events, and another goes on", async (t) => {
  const server = await serverFor(t);
  const slow = await server.fetch("/api/v1/pods?watch=1&timeoutSeconds=3600");
  const pods = server.connect().watch("pods");
  for (let index = 0; index < 1200; index++) {
    if (index % 400 === 0) await server.settled();
    server.apply(pod(`pod-${index}`));
  }
  await server.settled();
  assert.deepEqual([(await linesOf(slow)).length, pods.size], [1000, 1200]);
});

test("a watch ends after 120 s unless it asks otherwise", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  const server = await serverFor(t);
  let ended = false;
  const lines = linesOf(await server.fetch("/api/v1/pods?watch=1")).finally(() => {
    ended = true;
  });
  t.mock.timers.tick(119_000);
  await server.settled();
  assert.equal(ended, false);
  t.mock.timers.tick(1000);
  assert.deepEqual(await lines, []);
});

test("history reaches back 10,000 changes", async (t) => {
  const server = await serverFor(t);
  const write = (n) => server.apply(pod("a", {}, { n })).metadata.resourceVersion;
  const versions = Array.from({ length: 10_002 }, (_, n) => write(n));
  const status = async (version) =>
    (await server.fetch(`/api/v1/pods?limit=1&resourceVersion=${version}`)).status;
  assert.deepEqual([await status(versions[0]), await status(versions[1])], [410, 200]);
});

test("a continue token expires with the history", async (t) => {
  const server = await serverFor(t);
  for (const name of ["a", "b"]) server.apply(pod(name));
  const { metadata } = await (await server.fetch("/api/v1/pods?limit=1")).json();
  server.faults.compact();
  assert.equal((await server.fetch(`/api/v1/pods?limit=1&continue=${metadata.continue}`)).status, 410);
});

test("a dry run is refused, not carried out", async (t) => {
  const server = await serverFor(t);
  server.apply(pod("a"));
  const url = "/api/v1/namespaces/default/pods/a";
  assert.equal((await server.fetch(url, { method: "DELETE", body: '{"dryRun":["All"]}' })).status, 400);
  assert.equal((await server.fetch(url)).status, 200);
});
