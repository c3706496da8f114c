import assert from "node:assert/strict";
import { it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../../support/eventually.js";
import { newNamespace } from "../support/objects.js";
import { liveWatch, QUICK, summary } from "../support/probe.js";
import { openRealTab } from "../support/real-tab.js";

/** So slow that only a retry on waking can come within a test's deadline. */
const SLOW = { backoff: { initialMs: 600_000, maxMs: 600_000 } };

export function pageLife(world) {
  async function setUp(t, connection) {
    const { namespace, pods } = await newNamespace(world.plane, ["old"]);
    const gateway = await world.gateway(t);
    const url = `${gateway.url}/static/tests/support/blank.html`;
    const tab = await openRealTab(t, world.browser, url);
    const watch = await liveWatch(tab, "pods", { namespace }, connection);
    const catchesUp = () => watch.equalsKubectl(world.plane, "pods", "-n", namespace);
    return { namespace, pods, gateway, url, tab, watch, catchesUp };
  }

  /** Notes what the page's own code sees at `event`. */
  const noteAt = (recorder, event) => {
    const note = ({ persisted }) => {
      recorder.woke = { persisted, state: recorder.watch.status.state, size: recorder.watch.size };
    };
    (event === "resume" ? document : window).addEventListener(event, note);
  };

  async function hide(t, tab) {
    await openRealTab(t, world.browser, "about:blank");
    await eventually(() => tab.evaluate("document.hidden"));
  }

  it("is not live on waking from a freeze in which the connection died, and catches up", async (t) => {
    const staleAfterMs = 4000;
    const { pods, gateway, tab, watch, catchesUp } = await setUp(t, { ...SLOW, staleAfterMs });
    await watch.run(noteAt, "resume");
    await tab.send("Page.setWebLifecycleState", { state: "frozen" });
    const frozenAt = Date.now();
    gateway.stall();
    await pods.add("new");
    await eventually(() => Date.now() > frozenAt + staleAfterMs);
    await tab.send("Page.setWebLifecycleState", { state: "active" });

    await catchesUp();
    const { state, size } = await watch.read("woke");
    assert.deepEqual({ state, size }, { state: "stale", size: 1 });
  });

  it("lets the page into the back/forward cache, and is not live on return until it has caught up", async (t) => {
    const { pods, gateway, url, tab, watch, catchesUp } = await setUp(t, SLOW);
    await watch.run(noteAt, "pageshow");
    await tab.send("Page.navigate", { url: `${url}?away` });
    await tab.shows(`${url}?away`);
    await eventually(() => gateway.streams === 0);
    await pods.add("new");
    await tab.evaluate("history.back()");
    await tab.shows(url);

    assert.deepEqual(await watch.read("woke"), { persisted: true, state: "stale", size: 1 });
    await catchesUp();
    assert.deepEqual(summary(await watch.takeEvents()), ["ADDED new"]);
  });

  it("delivers batches in a hidden tab, which gets no frames", async (t) => {
    const { pods, tab, watch } = await setUp(t, QUICK);
    await watch.run((recorder) => {
      recorder.batched = [];
      recorder.watch.on("batch", (batch) => recorder.batched.push(...batch.map((event) => event.name)));
    });
    await hide(t, tab);
    await pods.add("new");
    await eventually(async () => assert.deepEqual(await watch.read("batched"), ["old", "new"]));
    assert.equal((await watch.status()).state, "live");
  });

  it("takes turns in a hidden tab only as often as staying live needs", async (t) => {
    const connection = { ...QUICK, transport: "fetch", staleAfterMs: 12_000 };
    const { namespace, pods, gateway, tab, watch } = await setUp(t, connection);
    const others = [];
    for (let index = 0; index < 9; index++)
      others.push(await liveWatch(tab, "pods", { namespace, resyncMs: 1e7 + index }, connection));
    await hide(t, tab);
    await sleep(2000);
    const before = gateway.requests.length;
    await sleep(8000);
    assert.ok(gateway.requests.length - before <= 20, `${gateway.requests.length - before} requests in 8 s`);
    await tab.activate();
    await pods.add("new");
    for (const one of [watch, ...others]) {
      await one.holds(["new", "old"]);
      assert.ok(!(await one.states()).includes("stale"));
    }
  });

  it("retries at once when a hidden tab is shown", async (t) => {
    const { pods, gateway, tab, watch, catchesUp } = await setUp(t, SLOW);
    await hide(t, tab);
    gateway.cut();
    await watch.reaches("stale");
    await pods.add("new");
    await tab.activate();
    await catchesUp();
  });

  it("retries at once when the network comes back", async (t) => {
    const { pods, gateway, tab, watch, catchesUp } = await setUp(t, SLOW);
    const setOffline = (offline) =>
      tab.send("Network.emulateNetworkConditions", {
        offline,
        latency: 0,
        downloadThroughput: -1,
        uploadThroughput: -1,
      });
    await tab.send("Network.enable");
    await setOffline(true);
    await eventually(() => tab.evaluate("!navigator.onLine"));
    gateway.cut();
    await pods.add("new");
    await watch.reaches("stale");
    await setOffline(false);
    await catchesUp();
  });
}
