// `kubetide/tabs` in real tabs of one Chromium. tests/lib/model.test.js has the races.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { eventually } from "../support/eventually.js";
import { root } from "../support/processes.js";
import { newNamespace } from "./support/objects.js";
import { inPage, liveWatch, QUICK, startWatch, summary } from "./support/probe.js";
import { openRealTab } from "./support/real-tab.js";
import { sharedWorld } from "./support/world.js";

const as = (key, more) => ({ ...QUICK, share: { key }, ...more });
const ALICE = as("alice");

describe("tabs that share", () => {
  const world = sharedWorld();

  /** An origin of its own, with a first tab whose watch leads. */
  async function startSite(t, options) {
    const { namespace, pods } = await newNamespace(world.plane, ["first"]);
    const gateway = await world.gateway(t);
    const openTab = () => openRealTab(t, world.browser, `${gateway.url}/static/tests/support/blank.html`);
    const watchIn = (tab, connection = ALICE) =>
      liveWatch(tab, "pods", { namespace, ...options }, connection);
    const watch = async (connection) => watchIn(await openTab(), connection);
    const isExact = (probe) => probe.equalsKubectl(world.plane, "pods", "-n", namespace);
    const watchesOpen = (count) => eventually(() => assert.equal(gateway.streams, count));
    return { namespace, pods, gateway, openTab, watchIn, watch, isExact, watchesOpen, leader: await watch() };
  }

  it("make one list and hold one watch, and each hears every change", async (t) => {
    const { pods, gateway, leader, watch, isExact, watchesOpen } = await startSite(t);
    const followers = [await watch(), await watch()];
    const reply = await pods.add("second");
    await followers[0].run(({ watch }, reply) => watch.reached(reply), reply);
    await pods.remove("first");
    for (const probe of [leader, ...followers]) await isExact(probe);
    await watchesOpen(1);
    assert.equal(gateway.count("list"), 1);
  });

  it("share a table, with its columns and cells", async (t) => {
    const { gateway, leader, watch } = await startSite(t, { as: "table" });
    const shown = (probe) => probe.run(({ watch }) => [watch.columns, watch.entries()]);
    const [columns, entries] = await shown(await watch());
    assert.deepEqual([[columns, entries], entries[0].cells[0]], [await shown(leader), "first"]);
    assert.equal(gateway.count("list"), 1);
  });

  const WAYS_TO_GO = {
    "is closed": ({ page }) => page.send("Page.close").catch(() => {}),
    "is frozen": ({ page }) => page.send("Page.setWebLifecycleState", { state: "frozen" }),
    "pauses its watch": (probe) => probe.run(({ watch }) => watch.pause()),
    // A tab that is stopped in the debugger gets no event, and keeps its locks.
    async hangs({ page }) {
      await page.send("Debugger.enable");
      void page.evaluate("debugger").catch(() => {});
    },
  };
  const WAYS_BACK = {
    "is frozen": ({ page }) => page.send("Page.setWebLifecycleState", { state: "active" }),
    "pauses its watch": (probe) => probe.run(({ watch }) => watch.resume()),
    hangs: ({ page }) => page.send("Debugger.disable"),
  };
  for (const [what, go] of Object.entries(WAYS_TO_GO)) {
    it(`go on with no list when the leader ${what}`, async (t) => {
      const { pods, gateway, leader, watch, isExact, watchesOpen } = await startSite(t);
      const followers = [await watch(), await watch()];
      await go(leader);
      const states = async () => (await Promise.all(followers.map((probe) => probe.states()))).flat();
      if (what === "hangs") await eventually(async () => (await states()).includes("stale"));
      await pods.add("meanwhile");
      for (const probe of followers) {
        await isExact(probe);
        assert.deepEqual(summary(await probe.takeEvents()), ["ADDED meanwhile"]);
      }
      await WAYS_BACK[what]?.(leader);
      await pods.add("later");
      for (const probe of WAYS_BACK[what] ? [leader, ...followers] : followers) await isExact(probe);
      await watchesOpen(1);
      assert.equal(gateway.count("list"), 1);
    });
  }

  it("feed a watch that a wider one fed until it was paused for an instant", async (t) => {
    const { watchIn, openTab, isExact } = await startSite(t);
    const tab = await openTab();
    await liveWatch(tab, "pods", {}, ALICE);
    const narrower = await watchIn(tab);
    await narrower.run(({ watch }) => watch.resume(watch.pause()));
    await isExact(narrower);
  });

  it("all say so when the server is down, and all recover", async (t) => {
    const { pods, gateway, leader, watch, isExact } = await startSite(t);
    const follower = await watch();
    gateway.intercept = () => ({ status: 503 });
    gateway.cut();
    await eventually(async () => assert.equal((await follower.status()).error?.httpStatus, 503));
    assert.equal((await follower.status()).state, "stale");
    await pods.add("meanwhile");
    gateway.intercept = undefined;
    for (const probe of [leader, follower]) await isExact(probe);
  });

  it("give nothing to another key, another URL, another release, or a page with no locks", async (t) => {
    const { gateway, namespace, openTab, watchIn } = await startSite(t);
    const [tab, otherRelease, insecure] = [await openTab(), await openTab(), await openTab()];
    await watchIn(tab, as("bob"));
    assert.equal(gateway.count("list"), 2);

    const elsewhere = await startWatch(tab, "pods", { namespace }, as("alice", { url: "/nowhere" }));
    await elsewhere.firstError();
    assert.deepEqual(await elsewhere.names(), []);

    const source = readFileSync(join(root, "dist/tabs.js"), "utf8");
    const changed = source
      .replace(/"[\da-f]{16}"/, '"another"')
      .replaceAll('"./', `"${gateway.url}/static/dist/`);
    assert.notEqual(source.match(/"[\da-f]{16}"/), null);
    await otherRelease.evaluate(`(async () => {
      const { connect } = await import("kubetide");
      const { acrossTabs } = await import(URL.createObjectURL(new Blob([${JSON.stringify(changed)}], { type: "text/javascript" })));
      await connect({ share: acrossTabs({ key: "alice" }) }).watch("pods", { namespace: "${namespace}" }).ready;
    })()`);
    assert.equal(gateway.count("list"), 3);

    await insecure.evaluate("delete Navigator.prototype.locks");
    assert.deepEqual(await (await watchIn(insecure)).names(), ["first"]);
    assert.equal(gateway.count("list"), 4);
  });

  for (const state of ["active", "frozen"]) {
    it(`part at a sign-out in any tab, and a later sign-in gets nothing from one that was ${state}`, async (t) => {
      const { gateway, leader, watch, openTab, watchesOpen } = await startSite(t);
      const follower = await watch();
      await leader.page.send("Page.setWebLifecycleState", { state });
      await inPage(await openTab(), ({ clusterFor }) => clusterFor({}).cluster.forget());
      await leader.page.send("Page.setWebLifecycleState", { state: "active" });
      await watchesOpen(2);
      for (const probe of [leader, follower]) await probe.reaches("live");
      await watch();
      await watchesOpen(3);
      assert.equal(gateway.count("list"), 2);
    });
  }

  it("do not wait on a tab whose own headers fail", async (t) => {
    const { namespace, pods, leader, watchIn, openTab, isExact } = await startSite(t);
    await leader.run(({ cluster }) => cluster.close());
    await leader.page.evaluate(`(async () => {
      const [{ connect }, { acrossTabs }] = await Promise.all([import("kubetide"), import("kubetide/tabs")]);
      const headers = () => Promise.reject(new Error("no token"));
      const watch = connect({ headers, share: acrossTabs({ key: "alice" }) }).watch("pods", { namespace: "${namespace}" });
      await new Promise((resolve) => watch.on("error", resolve));
    })()`);
    const other = await watchIn(await openTab());
    await pods.add("second");
    await isExact(other);
  });
});
