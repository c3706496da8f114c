// A page's first lists leave before the wasm has started. It starts once in a process, so this is one test.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { importSource } from "../support/source.js";
import { pod, serverFor } from "../testing/setup.js";
import { soon } from "./wire.js";

const { clusterOn, startCore } = await importSource("tests/live/platform.ts");

const QUERIES = [
  ["pods"],
  ["deployments", { namespace: "a.b" }],
  ["nodes", { namespace: "ignored", as: "metadata" }],
  ["pods", { as: "table", labelSelector: "a in (b, c),!d,e.f/g!=h~*'" }],
  ["pods", { as: "table", select: ["metadata.labels"], name: "é🌊,=" }],
  [{ group: "example.com", version: "v1", plural: "things" }, { fieldSelector: "spec.a=b c" }],
];

test("each is sent once, as its core would send it, and proves no later moment than its own", async (t) => {
  const server = await serverFor(t);
  server.apply(pod("web"));
  // The test's own delay must not let a request expire.
  t.mock.method(AbortSignal, "timeout", () => new AbortController().signal);
  let openGate;
  const gate = new Promise((resolve) => {
    openGate = resolve;
  });
  const start = (query, options) => {
    const asked = [];
    const fetch = (url, init) => {
      if (/limit=\d\d/.test(url)) asked.push({ url, signal: init.signal, at: Date.now() });
      return server.fetch(url, init);
    };
    const backoff = { initialMs: 600_000 };
    const cluster = clusterOn({ fetch, backoff, ...options }, { loadCore: () => gate.then(startCore) });
    t.after(() => cluster.close());
    const watch = cluster.watch(...query);
    watch.on("error", () => {});
    return { watch, asked };
  };
  const started = QUERIES.map((query) => start(query));
  const [stopped, stoppedAtOnce, many] = [
    start(["pods"]),
    start(["pods"]),
    start(["pods", { namespace: [..."abcd"] }]),
  ];
  stoppedAtOnce.watch.stop();
  await soon(() => [...started, stopped].every(({ asked }) => asked.length === 1));
  stopped.watch.stop();
  assert.deepEqual(
    [stopped.asked[0].signal.aborted, stoppedAtOnce.asked.length, many.asked.length],
    [true, 0, 2],
  );

  await sleep(300);
  const [first] = started;
  const evidence = new Promise((resolve) =>
    first.watch.on("status", ({ lastContact }) => lastContact && resolve(lastContact)),
  );
  const openedAt = Date.now();
  openGate();
  await Promise.all(
    [...started, many].map(({ watch }) =>
      soon(() => watch.status.error !== undefined || watch.status.state === "live"),
    ),
  );
  assert.deepEqual(
    started.map(({ asked }) => asked.length),
    QUERIES.map(() => 1),
  );
  assert.deepEqual([first.watch.size, many.asked.length], [1, 4]);
  assert.ok((await evidence) < openedAt - 100);
});
