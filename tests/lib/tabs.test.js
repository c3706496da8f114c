// The races between tabs that model.test.js seldom meets, with every reply in the test's hands.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { connect } from "kubetide";
import { acrossTabs } from "kubetide/tabs";
import { Browser } from "./model/browser.js";
import { hear, names, pod, soon, wire } from "./wire.js";

test("a wrong key or `share` is refused, with the cure", () => {
  assert.throws(() => acrossTabs(), /`key` must be a string that names the user/);
  assert.throws(() => acrossTabs({ user: "alice" }), /`user` is unknown/);
  for (const share of [true, null, { key: "alice" }]) assert.throws(() => connect({ share }), /acrossTabs/);
});

test("a tab that is ahead of the leader keeps its rows until the leader has caught up", async (t) => {
  const ahead = await wire(t).live([pod("a", 1)]);
  ahead.stream.send(["ADDED", pod("b", 11)]);
  await ahead.watch.reached("11");

  const browser = new Browser();
  const [first, second] = [0, 1].map(() => wire(t, { share: browser.openTab("alice").share }));
  await first.live([pod("a", 1)]);
  const watch = second.cluster.watch("pods", { from: ahead.watch.snapshot() });
  const heard = hear(watch);

  const probe = await first.next();
  assert.deepEqual([names(watch), watch.status.state], [["a", "b"], "stale"]);
  probe.sample(11, [pod("a", 1), pod("b", 11)]);
  (await first.next()).send(["ADDED", pod("b", 11)]);
  await watch.ready;
  assert.deepEqual([heard, second.requests.length], [[], 0]);
});

test("a follower hears only the leader that answered it first", async (t) => {
  const browser = new Browser();
  const [first, second] = [0, 1].map(() => wire(t, { share: browser.openTab("alice").share }));
  const { stream } = await first.live([pod("a", 1)]);
  const watch = second.cluster.watch("pods");
  await watch.ready;

  const line = new BroadcastChannel(browser.channelNames.findLast((name) => name.includes("follower")));
  line.postMessage({ leader: "one that was replaced", items: [{ type: "clear" }] });
  line.close();
  await nextTask();
  stream.send(["ADDED", pod("b", 11)]);
  await soon(() => watch.get("b", "ns") !== undefined);
  assert.deepEqual(names(watch), ["a", "b"]);
});

test("a tab that joins during a first list gets its rows as they come, and finishes it if the leader goes", async (t) => {
  const browser = new Browser();
  const [first, second] = [0, 1].map(() => wire(t, { share: browser.openTab("alice").share }));
  first.cluster.watch("pods");
  (await first.next()).beginList([pod("gone", 1)]);
  const watch = second.cluster.watch("pods");
  await soon(() => watch.size === 1);
  assert.equal(watch.status.state, "syncing");

  first.cluster.close();
  (await second.next()).sync(10, [pod("a", 2)]);
  await watch.ready;
  assert.deepEqual(names(watch), ["a"]);
});

test("what a leader's `fetch` throws stays in its tab", async (t) => {
  const browser = new Browser();
  const [first, second] = [0, 1].map(() => wire(t, { share: browser.openTab("alice").share }));
  const { stream } = await first.live([pod("a", 1)]);
  const watch = second.cluster.watch("pods");
  const errors = [];
  watch.on("error", (error) => errors.push(error));
  await watch.ready;
  stream.cut();
  for (let tries = 0; tries < 2; tries++) (await first.next()).reject(new Error("Bearer secret"));
  await first.next();
  await soon(() => errors.length > 0 && browser.inFlight === 0);
  assert.deepEqual(new Set(errors.map(({ code, cause }) => [code, cause].join())), new Set(["network,"]));
});

test("a tab gets nothing from one of another key, or one that has yet to notice a sign-out", async (t) => {
  const browser = new Browser();
  const open = (key) => wire(t, { share: browser.openTab(key).share, persist: { key: "the same" } });
  const assertAlone = async ({ cluster, next }) => {
    const watch = cluster.watch("secrets");
    await next();
    assert.equal(watch.size, 0);
  };
  const first = open("alice");
  const leader = first.cluster.watch("secrets");
  (await first.next()).sync(10, [pod("a", 1)]);
  await leader.ready;
  await assertAlone(open("bob"));
  await first.cluster.forget();
  await assertAlone(open("alice"));
});
