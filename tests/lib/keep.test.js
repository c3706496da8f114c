import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { fakeClock } from "../support/clock.js";
import { hear, names, pod, soon, wire } from "./wire.js";

const PODS = [pod("a", 1), pod("b", 2)];

/** A cluster with `keepMs` whose watch of pods has stopped, and lost its connection. */
async function left(t, { objects = PODS, keepMs = 600_000, options } = {}) {
  const link = wire(t, { keepMs });
  const leave = async (objects, options) => {
    const { watch, stream } = await link.live(objects, options);
    // A paused watch does not linger.
    watch.pause();
    await soon(() => stream.cancelled);
    await nextTask();
    watch.stop();
  };
  await leave(objects, options);
  const back = async (options) => {
    const watch = link.cluster.watch("pods", options);
    watch.on("error", () => {});
    return { watch, heard: hear(watch), request: await link.next() };
  };
  return { ...link, leave, back };
}

test("an equal watch shows the kept rows at once, is not live, and downloads only the gap", async (t) => {
  const { back, next } = await left(t);
  const { watch, heard, request } = await back();
  assert.deepEqual(heard.splice(0), ["ADDED a initial", "ADDED b initial"]);
  assert.deepEqual(
    [watch.status.state, watch.status.reason, request.param("limit")],
    ["stale", "restoring", "1"],
  );
  request.sample(11, [PODS[0]]);
  const stream = await next();
  assert.equal(stream.param("resourceVersion"), "10");
  stream.send(["DELETED", pod("b", 11)]);
  await watch.ready;
  assert.deepEqual([heard, watch.status.state], [["DELETED b"], "live"]);
});

test("nothing is kept by default, or for another query", async (t) => {
  assert.equal((await (await left(t, { keepMs: 0 })).back()).watch.size, 0);
  assert.equal((await (await left(t)).back({ namespace: "ns" })).watch.size, 0);
});

test("nothing is kept past keepMs", async (t) => {
  const clock = fakeClock({ stepMs: 60_000 });
  t.after(clock.restore);
  const { back } = await left(t, { keepMs: 60_000 });
  await clock.pass(60_000);
  assert.equal((await back()).watch.size, 0);
});

test("half of a first list is not kept", async (t) => {
  const { cluster, next } = wire(t, { keepMs: 600_000 });
  const first = cluster.watch("pods");
  (await next()).beginList(PODS);
  await soon(() => first.size > 0);
  first.stop();
  const second = cluster.watch("pods");
  await next();
  assert.equal(second.size, 0);
});

for (const status of [401, 403]) {
  test(`a ${status} takes the kept rows off the page, and they do not come back`, async (t) => {
    const { cluster, back } = await left(t);
    const { watch, request } = await back();
    request.refuse(status, "", { "retry-after": "600" });
    await soon(() => watch.status.reason === "refused" && watch.size === 0);
    watch.stop();
    const again = cluster.watch("pods");
    await nextTask();
    assert.deepEqual(names(again), []);
  });
}

test("rows that a running watch was refused are not kept", async (t) => {
  const { cluster, live, next } = wire(t, { keepMs: 600_000 });
  const { watch, stream } = await live(PODS);
  stream.cut();
  (await next()).refuse(403, "", { "retry-after": "600" });
  await soon(() => watch.status.reason === "refused");
  watch.stop();
  const again = cluster.watch("pods");
  await next();
  assert.deepEqual([watch.size, again.size], [2, 0]);
});

test("forget, and a 401 for any request, drop what was kept and end the keeping", async (t) => {
  const signOuts = [
    ({ cluster }) => cluster.forget(),
    async ({ cluster, next }) => {
      const reply = cluster.fetch("/version").catch(() => {});
      (await next()).refuse(401);
      await reply;
    },
  ];
  for (const signOut of signOuts) {
    const link = await left(t);
    await signOut(link);
    const options = { fieldSelector: "spec.nodeName=later" };
    await link.leave(PODS, options);
    assert.deepEqual([(await link.back()).watch.size, (await link.back(options)).watch.size], [0, 0]);
  }
});

test("past the bound on memory, the oldest cache goes", async (t) => {
  // Each cache would be 100 MB if it were read.
  const large = Array.from({ length: 1800 }, (_, index) =>
    pod(`p-${index}`, 1, { data: "x".repeat(55_000) }),
  );
  const query = (node) => ({ fieldSelector: `spec.nodeName=${node}` });
  const { leave, back } = await left(t, { objects: large, options: query("first") });
  for (const node of ["second", "third"]) await leave(large, query(node));
  const sizes = [];
  for (const node of ["first", "second", "third"]) sizes.push((await back(query(node))).watch.size);
  assert.deepEqual(sizes, [0, 1800, 1800]);
});
