// A watch is given its stream of changes and its clock, so a recording can stand in for a server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { eventually } from "../support/eventually.js";
import { importSource } from "../support/source.js";
import { pod, serverFor } from "../testing/setup.js";

const { clusterOn } = await importSource("tests/live/platform.ts");

function hear(watch) {
  const heard = [];
  watch.on("event", ({ type, object }) => heard.push([type, object]));
  watch.on("status", ({ state, reason, error }) => {
    const status = [state, reason, error?.code].join();
    if (status !== heard.findLast((one) => typeof one === "string")) heard.push(status);
  });
  return heard;
}

test("a recorded stream gives a second watch the same events, statuses and rows, with no server", async (t) => {
  const server = await serverFor(t);
  server.apply([pod("a"), pod("b")]);
  const recording = [];
  const recorded = clusterOn(
    { fetch: server.fetch, backoff: { initialMs: 1, maxMs: 20 } },
    {
      sources: (cores) => (query, reader) =>
        cores(query, {
          ...reader,
          receive(changes) {
            // As JSON, to show that it is plain data.
            recording.push(JSON.stringify({ at: Date.now(), changes }));
            reader.receive(changes);
          },
        }),
    },
  );
  t.after(() => recorded.close());
  const first = recorded.watch("pods");
  const heardFirst = hear(first);
  await first.ready;
  server.apply(pod("a", { labels: { step: "2" } }));
  await eventually(() => first.get("a", "default").metadata.labels);
  server.faults.refuse(503);
  server.faults.drop();
  await eventually(() => first.status.error?.code === "server");
  server.remove(pod("b"));
  server.apply(pod("c"));
  server.faults.compact();
  server.faults.clear();
  await eventually(() => first.status.state === "live");
  const [expected, rows, tape] = [[...heardFirst], first.list(), recording.map((line) => JSON.parse(line))];
  recorded.close();
  server.close();

  let [now, receive] = [tape[0].at, undefined];
  const played = clusterOn(
    { fetch: () => assert.fail("a request was made") },
    {
      loadCore: async () => {},
      clock: { now: () => now, after: () => () => {} },
      sources: () => (_query, reader) => {
        ({ receive } = reader);
        return { send() {}, close() {} };
      },
    },
  );
  t.after(() => played.close());
  const second = played.watch("pods");
  const heardSecond = hear(second);
  await nextTask();
  for (const { at, changes } of tape) {
    now = at;
    receive(changes);
  }
  assert.deepEqual([heardSecond, second.list()], [expected, rows]);
  assert.deepEqual([rows.map(({ metadata }) => metadata.name), second.status.state], [["a", "c"], "live"]);
  now += 30_001;
  assert.deepEqual([second.status.state, second.status.reason], ["stale", "behind"]);
});
