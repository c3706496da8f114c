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
  let [openGate, isGateOpen] = [undefined, false];
  const gate = new Promise((resolve) => {
    openGate = resolve;
  });
  const start = (query) => {
    const asked = [];
    const fetch = (url, init) => {
      if (/limit=\d\d/.test(url)) asked.push({ url, signal: init.signal });
      return server.fetch(url, init);
    };
    const backoff = { initialMs: 600_000 };
    // Until the wasm starts, the only timers are those that end an early request. The test fires them itself.
    const expiries = [];
    const after = (ms, run) => {
      const timer = isGateOpen ? setTimeout(run, ms) : void expiries.push(run);
      return () => clearTimeout(timer);
    };
    const platform = { loadCore: () => gate.then(startCore), clock: { now: Date.now, after } };
    const cluster = clusterOn({ fetch, backoff }, platform);
    t.after(() => cluster.close());
    const watch = cluster.watch(...query);
    watch.on("error", () => {});
    return { watch, asked, expiries };
  };
  const started = QUERIES.map((query) => start(query));
  const [stopped, stoppedAtOnce, many] = [
    start(["pods"]),
    start(["pods"]),
    start(["pods", { namespace: [..."abcd"] }]),
  ];
  const expired = start(["pods"]);
  stoppedAtOnce.watch.stop();
  await soon(() => [...started, stopped].every(({ asked }) => asked.length === 1));
  stopped.watch.stop();
  assert.deepEqual(
    [stopped.asked[0].signal.aborted, stoppedAtOnce.asked.length, many.asked.length],
    [true, 0, 2],
  );

  expired.expiries[0]();
  await sleep(300);
  const [first] = started;
  const evidence = new Promise((resolve) =>
    first.watch.on("status", ({ lastContact }) => lastContact && resolve(lastContact)),
  );
  const openedAt = Date.now();
  isGateOpen = true;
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
  await expired.watch.ready;
  assert.deepEqual([expired.asked[0].signal.aborted, expired.asked.length], [true, 2]);
  // Its last two namespaces were not asked for early.
  assert.ok(many.watch.status.namespaces.d.lastContact >= openedAt - 5);
  assert.ok((await evidence) < openedAt - 100);
});
