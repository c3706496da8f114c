import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { promisify } from "node:util";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { hearStates, names, pod, soon, wire } from "./wire.js";

/** Runs in a process whose wasm memory is capped. It ends by itself only if nothing is left open. */
async function exhaust(wireUrl) {
  const { pod, soon, wire } = await import(wireUrl);
  const { cluster, next, live } = wire({ after() {} });
  const { watch: other, stream } = await live([pod("a", 1)]);
  const heard = [];
  other.on("event", ({ type, name }) => heard.push(`${type} ${name}`));

  const victim = cluster.watch("secrets");
  victim.on("error", () => {});
  const request = (await next()).beginList([pod("huge", 1, { data: "x".repeat(15 << 20) })]);
  const error = await victim.ready.catch((error) => error);
  await soon(() => request.cancelled && stream.cancelled);

  (await next()).sample(11, [pod("a", 1), pod("b", 11)]);
  (await next()).send(["ADDED", pod("b", 11)]);
  await soon(() => other.status.state === "live" && other.size === 2);
  const later = (await live([pod("c", 1)], { fieldSelector: "spec.nodeName=n" })).watch;
  console.log(JSON.stringify([victim.status.state, error.code, error.message, heard, later.status.state]));
  cluster.close();
}

test("a watch that exhausts the wasm's memory fails with an error, and the others go on", async () => {
  const program = `await (${exhaust})(${JSON.stringify(new URL("wire.js", import.meta.url))})`;
  const args = ["--wasm-max-mem-pages=512", "--input-type=module", "-e", program];
  const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 20_000 });
  const [state, code, message, heard, later] = JSON.parse(stdout);
  assert.deepEqual([state, code, heard, later], ["failed", "limit", ["ADDED a", "ADDED b"], "live"]);
  assert.match(message, /out of memory.*maxObjectBytes/);
});

test("more objects than limits.maxObjects give an error that names it", async (t) => {
  const { cluster, next } = wire(t, { limits: { maxObjects: 2 } });
  const watch = cluster.watch("pods");
  hearStates(watch);
  (await next()).sync(10, [pod("a", 1), pod("b", 2), pod("c", 3)]);
  await soon(() => watch.status.error?.code === "limit");
  assert.match(watch.status.error.message, /more than 2 objects.*limits\.maxObjects/);
  assert.deepEqual([names(watch), watch.status.state], [["a", "b"], "stale"]);
});

test("a watch lets go of the values that it gave to subscribers", async (t) => {
  setFlagsFromString("--expose-gc");
  const { watch, stream } = await wire(t).live([]);
  const given = [];
  watch.subscribe(({ entries }) => given.push(new WeakRef(entries)));
  for (const [index, name] of [..."abc"].entries()) {
    stream.send(["ADDED", pod(name, 11 + index)]);
    await watch.reached(String(11 + index));
  }
  await nextTask();
  runInNewContext("gc")();
  assert.deepEqual([given[1].deref(), given.at(-1).deref().length], [undefined, 3]);
});
