import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { build } from "esbuild";
import { eventually } from "../../support/eventually.js";
import { root } from "../../support/processes.js";
import { newNamespace } from "../support/objects.js";
import { liveWatch, QUICK, summary } from "../support/probe.js";
import { openRealTab } from "../support/real-tab.js";

/** So slow that only a retry on waking can come within a test's deadline. */
const SLOW = { backoff: { initialMs: 600_000, maxMs: 600_000 } };

/** Runs in the page: its clocks move on by `ms` while it is frozen. */
function makeFreezeLast(ms) {
  const skip = (clock) => {
    const now = clock.now.bind(clock);
    clock.now = () => now() + ms;
  };
  // Captured, so that it comes before the library's listener.
  addEventListener("resume", () => [Date, performance].forEach(skip), { capture: true });
}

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
    const { pods, gateway, tab, watch, catchesUp } = await setUp(t, SLOW);
    await watch.run(noteAt, "resume");
    await tab.evaluate(`(${makeFreezeLast})(60_000)`);
    await tab.send("Page.setWebLifecycleState", { state: "frozen" });
    gateway.stall();
    await pods.add("new");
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
    const gateway = await world.gateway(t);
    const tab = await openRealTab(t, world.browser, `${gateway.url}/static/tests/support/blank.html`);
    const { outputFiles } = await build({
      entryPoints: [join(root, "tests/e2e/support/turns.js")],
      bundle: true,
      globalName: "turns",
      external: ["kubetide", "util", "timers", "timers/promises"],
      write: false,
    });
    await tab.evaluate(outputFiles[0].text);
    await tab.evaluate("turns.start({ watches: 10, staleAfterMs: 30_000 })");
    const shown = await tab.evaluate("turns.requestsIn(24_000)");
    await hide(t, tab);
    const hidden = await tab.evaluate("turns.requestsIn(60_000)");
    t.diagnostic(`${hidden} requests hidden, and ${shown} shown`);
    assert.ok(hidden > 0 && hidden <= 60 && hidden < shown, `${hidden} requests hidden, and ${shown} shown`);
    assert.deepEqual(await tab.evaluate("[...turns.states]"), ["live"]);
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
