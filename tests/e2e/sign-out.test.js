// `persist` across a sign-out: real tabs of one browser, behind a gateway with a cookie login.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { eventually } from "../support/eventually.js";
import { inStore, putRecord, stored } from "./support/database.js";
import { newNamespace, uniqueName } from "./support/objects.js";
import { inPage, liveWatch, QUICK, startWatch } from "./support/probe.js";
import { openRealTab } from "./support/real-tab.js";
import { sharedWorld } from "./support/world.js";

const as = (key, more) => ({ ...QUICK, persist: { key, maxAgeMs: 2 ** 50 }, ...more });
const ALICE = as("alice");
const HOUR_MS = 3_600_000;

/** Calls `work(cluster)` in a tab, and connects first if the tab has no such cluster. */
const onCluster = (tab, connection, work) =>
  inPage(tab, `({ clusterFor }, connection) => (${work})(clusterFor(connection).cluster)`, connection);
const connect = (tab, connection) => onCluster(tab, connection, () => {});
const forget = (tab, connection) => onCluster(tab, connection, (cluster) => cluster.forget());
const shiftClock = (tab, ms) => tab.evaluate(`{ const { now } = Date; Date.now = () => now() + ${ms}; }`);

describe("a sign-out", { concurrency: 2 }, () => {
  const world = sharedWorld();

  /** A site on an origin of its own, where alice is signed in and has two tabs. */
  async function startSite(t) {
    const { namespace, configMaps } = await newNamespace(world.plane);
    await configMaps.add("private");
    const gateway = await world.gateway(t);
    // Cookies do not tell ports apart.
    const cookie = `session${new URL(gateway.url).port}`;
    const site = { gateway, configMaps, options: { namespace }, refusal: { status: 401 } };
    gateway.intercept = ({ url, headers }) => {
      const [, user] = /^\/sign-in\/(\w*)$/.exec(url) ?? [];
      if (user !== undefined)
        return { status: 204, headers: { "set-cookie": `${cookie}=${user}; HttpOnly; Path=/` } };
      if (!new RegExp(`${cookie}=\\w`).test(headers.cookie)) return site.refusal;
      return site.isDown ? { status: 503 } : undefined;
    };
    site.openTab = () => openRealTab(t, world.browser, `${gateway.url}/static/tests/support/blank.html`);
    [site.here, site.other] = [await site.openTab(), await site.openTab()];
    site.signIn = (user) => site.here.evaluate(`fetch("/sign-in/${user}").then(() => {})`);
    site.endSession = () => site.signIn("");
    site.holds = async (name) => (await stored(site.here)).some((text) => text.includes(`"${name}"`));
    site.watch = (tab, connection, more) => liveWatch(tab, "configmaps", { namespace, ...more }, connection);
    site.storingWatch = async (tab, connection) => {
      const watch = await site.watch(tab, connection);
      await eventually(() => site.holds("private"));
      return watch;
    };
    /** Closing makes a tab's watches save. A new cluster's save comes after theirs, and shows that they are over. */
    site.finishSaves = async (tab) => {
      await inPage(tab, ({ closeAll }) => closeAll());
      const witness = uniqueName("witness");
      const space = await newNamespace(world.plane, [witness]);
      await liveWatch(tab, "pods", { namespace: space.namespace }, as(witness));
      await eventually(() => site.holds(witness));
    };
    /** Bob signs in, and `watch` hears of an object that must not be stored. */
    site.assertStoresNothing = async (watch) => {
      await site.signIn("bob");
      await configMaps.add("for-bob");
      await watch.holds(["for-bob", "private"]);
      await watch.reaches("live");
      await site.finishSaves(watch.page);
      assert.equal(await site.holds("for-bob"), false);
    };
    /** The rows that a new watch shows while the server is down. */
    site.restored = async (tab, connection, resource = "configmaps", options = site.options) => {
      site.isDown = true;
      const watch = await startWatch(tab, resource, options, connection);
      await watch.firstError();
      await watch.run(({ watch }) => watch.stop());
      site.isDown = false;
      return watch.names();
    };
    await site.signIn("alice");
    return site;
  }

  for (const [name, theirs, ours] of [
    ["the same options", ALICE, ALICE],
    ["another key", as("alice@west"), ALICE],
    ["another spelling of the URL", ALICE, as("alice", { url: "/k8s" })],
    ["a cluster with no persist", ALICE, QUICK],
  ]) {
    it(`forget stops another tab from storing, with ${name}`, async (t) => {
      const site = await startSite(t);
      const watch = await site.storingWatch(site.other, theirs);
      await forget(site.here, ours);
      if (theirs.persist.key === "alice") assert.equal(await site.holds("private"), false);
      await site.assertStoresNothing(watch);
    });
  }

  for (const where of ["here", "other"]) {
    it(`a watch that an earlier cluster starts later stores nothing (${where})`, async (t) => {
      const site = await startSite(t);
      await connect(site[where], ALICE);
      await forget(site.here, ALICE);
      await site.assertStoresNothing(await site.watch(site[where], ALICE));
    });
  }

  it("a tab that was frozen stores nothing when it wakes", async (t) => {
    const site = await startSite(t);
    const watch = await site.storingWatch(site.other, ALICE);
    await site.other.send("Page.setWebLifecycleState", { state: "frozen" });
    await forget(site.here, ALICE);
    assert.equal(await site.holds("private"), false);
    await site.other.send("Page.setWebLifecycleState", { state: "active" });
    await site.assertStoresNothing(watch);
  });

  it("a tab that froze in the middle of a transaction does not hold it up", async (t) => {
    const site = await startSite(t);
    const watch = await site.storingWatch(site.other, ALICE);
    // From now on the tab's writes stay open.
    await site.other.evaluate(`{
      const { put } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.put = function (...args) {
        const again = () => globalThis.isDone || (this.count().onsuccess = again);
        globalThis.isWriting = again();
        return put.apply(this, args);
      };
    }`);
    await site.configMaps.add("under-way");
    await eventually(() => site.other.evaluate("!!globalThis.isWriting"));
    await site.other.send("Page.setWebLifecycleState", { state: "frozen" });
    await forget(site.here, ALICE);
    assert.deepEqual(await inPage(site.here, ({ clusterFor }, to) => clusterFor(to).logs, ALICE), []);
    assert.equal(await site.holds("private"), false);
    await site.other.send("Page.setWebLifecycleState", { state: "active" });
    await site.other.evaluate("globalThis.isDone = true");
    await site.configMaps.remove("under-way");
    await site.assertStoresNothing(watch);
  });

  it("a save that is under way in another tab is dropped", async (t) => {
    const site = await startSite(t);
    await site.storingWatch(site.other, ALICE);
    // The tab stops where it is about to begin its next write.
    await site.other.evaluate(`{
      const { transaction } = IDBDatabase.prototype;
      IDBDatabase.prototype.transaction = function (name, mode) {
        if (mode === "readwrite") {
          IDBDatabase.prototype.transaction = transaction;
          const request = new XMLHttpRequest();
          do request.open("GET", "/held", false), request.send(); while (request.status !== 204);
        }
        return transaction.call(this, name, mode);
      };
    }`);
    await site.configMaps.add("under-way");
    await eventually(() => site.gateway.requests.some(({ url }) => url === "/held"));
    await forget(site.here, ALICE);
    const { intercept } = site.gateway;
    site.gateway.intercept = (request) => (request.url === "/held" ? { status: 204 } : intercept(request));
    await site.finishSaves(site.other);
    assert.equal(await site.holds("private"), false);
  });

  for (const shiftMs of [0, -HOUR_MS, HOUR_MS]) {
    it(`a cluster whose database opens only afterwards stores nothing (clock ${shiftMs} ms)`, async (t) => {
      const site = await startSite(t);
      await site.other.evaluate(`{
        const { open } = IDBFactory.prototype;
        const held = [];
        IDBFactory.prototype.open = (...args) => held[held.push({ args }) - 1];
        globalThis.release = () => {
          IDBFactory.prototype.open = open;
          for (const request of held) {
            const real = indexedDB.open(...request.args);
            real.onsuccess = () => Object.assign(request, { result: real.result }).onsuccess();
          }
        };
      }`);
      await connect(site.other, ALICE);
      for (const tab of [site.here, site.other]) await shiftClock(tab, shiftMs);
      await forget(site.here, ALICE);
      await site.other.evaluate("release()");
      await site.assertStoresNothing(await site.watch(site.other, ALICE));
    });
  }

  for (const shiftMs of [-HOUR_MS, HOUR_MS]) {
    it(`a clock that changes by ${shiftMs} ms stops the earlier cluster, and no later one`, async (t) => {
      const site = await startSite(t);
      const watch = await site.storingWatch(site.other, ALICE);
      await shiftClock(site.here, shiftMs);
      await forget(site.here, ALICE);
      await site.assertStoresNothing(watch);
    });
  }

  for (const [name, connection, request, refusal] of [
    ["a watch", ALICE, (cluster) => cluster.watch("pods").ready],
    ["cluster.fetch", ALICE, (cluster) => cluster.fetch("/version")],
    ["discovery", ALICE, (cluster) => cluster.resources()],
    ["a cluster with no persist", QUICK, (cluster) => cluster.fetch("/version")],
    [
      "a log",
      ALICE,
      async (cluster) => {
        const log = (await import("/static/dist/logs.js")).followLog(cluster, { namespace: "a", pod: "b" });
        await new Promise((resolve) => log.subscribe(({ status }) => status.error && resolve()));
      },
    ],
    [
      "cluster.fetch, as a redirect to the login page,",
      ALICE,
      (cluster) => cluster.fetch("/version"),
      { status: 302, headers: { location: "/login" } },
    ],
  ]) {
    it(`a 401 to ${name} deletes the rows, and stops another tab from storing`, async (t) => {
      const site = await startSite(t);
      const watch = await site.storingWatch(site.other, ALICE);
      await watch.run(({ watch }) => watch.pause());
      site.refusal = refusal ?? site.refusal;
      await site.endSession();
      await onCluster(site.here, connection, `(cluster) => (${request})(cluster).then(() => {}, () => {})`);
      await eventually(async () => !(await site.holds("private")), { timeoutMs: 15_000 });
      await site.signIn("bob");
      await watch.run(({ watch }) => watch.resume());
      await site.assertStoresNothing(watch);
    });
  }

  it("a 401 that new credentials cure is no sign-out, nor is a 401 that only goes on", async (t) => {
    const site = await startSite(t);
    const { intercept } = site.gateway;
    site.gateway.intercept = (request) =>
      request.headers["x-token"] === "old" ? { status: 401 } : intercept(request);
    const old = as("carol", { headers: { "x-token": "old" } });
    const refused = await startWatch(site.here, "pods", site.options, old);
    await refused.firstError();
    await site.finishSaves(await site.openTab());
    await site.storingWatch(site.other, ALICE);
    const status = await site.here.evaluate(`import("kubetide").then(async ({ connect }) => {
      const headers = ({ refresh }) => ({ "x-token": refresh ? "new" : "old" });
      return (await connect({ headers, persist: { key: "alice" } }).fetch("/version")).status;
    })`);
    assert.equal(status, 200);
    const { attempt } = await refused.status();
    await eventually(async () => (await refused.status()).attempt > attempt + 1);
    await site.configMaps.add("later");
    await eventually(() => site.holds("later"));
  });

  it("an earlier cluster is shown nothing that is stored afterwards, and a new one is", async (t) => {
    const site = await startSite(t);
    await connect(site.other, ALICE);
    await forget(site.here, ALICE);
    await site.storingWatch(await site.openTab(), ALICE);
    assert.deepEqual(await site.restored(site.other, ALICE), []);
    assert.deepEqual(await site.restored(await site.openTab(), ALICE), ["private"]);
  });

  for (const [name, options] of [
    ["persist", ALICE],
    ["no persist", QUICK],
  ]) {
    it(`a cluster that is connected in the same tick, after forget with ${name}, stores`, async (t) => {
      const site = await startSite(t);
      await site.finishSaves(site.other);
      const both = ({ clusterFor }, [options, next]) => {
        void clusterFor(options).cluster.forget();
        clusterFor(next);
      };
      await inPage(site.here, both, [options, as("bob")]);
      await site.storingWatch(site.here, as("bob"));
    });
  }

  it("without persist, it makes no database", async (t) => {
    const site = await startSite(t);
    await forget(site.here, QUICK);
    assert.deepEqual(await site.here.evaluate("indexedDB.databases()"), []);
  });

  it("clearing the site's data stops the clusters that were connected", async (t) => {
    const site = await startSite(t);
    const watch = await site.storingWatch(site.other, ALICE);
    const cleared = { origin: site.gateway.url, storageTypes: "indexeddb" };
    await site.here.send("Storage.clearDataForOrigin", cleared);
    await site.assertStoresNothing(watch);
  });

  it("it deletes the rows, and stops their cluster, though the disk is full", async (t) => {
    const site = await startSite(t);
    const watch = await site.storingWatch(site.other, ALICE);
    await site.here.evaluate(
      "void (IDBObjectStore.prototype.put = function () { this.transaction.abort() })",
    );
    await forget(site.here, ALICE);
    assert.equal(await site.holds("private"), false);
    await site.assertStoresNothing(watch);
  });

  it("what a tab of version 1 stores afterwards is never shown, and is deleted", async (t) => {
    const site = await startSite(t);
    const sample = readFileSync(new URL("../lib/samples/persisted-v1.jsonl", import.meta.url), "utf8");
    const query = JSON.stringify(["", "pods.v1.", ["ns"], "", "", "object", null, false]);
    const save = () => putRecord(site.other, ["alice", site.gateway.url, query], sample.trimEnd(), 1);
    const restored = async () => site.restored(await site.openTab(), ALICE, "pods", { namespace: "ns" });
    await save();
    assert.deepEqual(await restored(), ["web-a", "web-b", "web-c"]);
    await forget(site.here, ALICE);
    await save();
    assert.deepEqual(await restored(), []);
    await eventually(async () => !(await site.holds("web-a")));
  });

  it("forget in a tab of version 1 stops this version's clusters of that key and URL", async (t) => {
    const site = await startSite(t);
    const watch = await site.storingWatch(site.other, ALICE);
    // It deletes every record whose key starts with these two.
    const start = JSON.stringify(["alice", site.gateway.url]);
    await inStore(site.here, `(store) => store.delete(IDBKeyRange.bound(${start}, [...${start}, []]))`);
    await site.assertStoresNothing(watch);
  });
});
