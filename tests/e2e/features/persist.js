import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { eventually } from "../../support/eventually.js";
import { inStore, putRecord, stored } from "../support/database.js";
import { collection, newNamespace } from "../support/objects.js";
import { inPage, liveWatch, QUICK, startWatch, summary } from "../support/probe.js";

const as = (key, more) => ({ ...QUICK, persist: { key, ...more } });

const untilStored = (page, count) => eventually(async () => assert.equal((await stored(page)).length, count));

export function persist(world) {
  /** A tab on an origin of its own, which has stored two ConfigMaps for alice and been reloaded. */
  async function reloaded(t) {
    const space = await newNamespace(world.plane);
    // 3 MB when packed, which is past the size at which a new list is quicker than the gap.
    await space.configMaps.add("large", { data: { text: "é".repeat(500_000) } });
    await space.configMaps.add("deleted");
    const tab = await world.watchedTab(t);
    const options = { namespace: space.namespace };
    await liveWatch(tab.page, "configmaps", options, as("alice"));
    await untilStored(tab.page, 1);
    await tab.page.reload();
    return { ...space, ...tab, options };
  }

  it("shows stored rows as initial events before the server answers, then downloads only the gap", async (t) => {
    const { page, gateway, configMaps, namespace, options } = await reloaded(t);
    await configMaps.remove("deleted");
    await configMaps.add("added");
    gateway.bytes = 0;
    const watch = await startWatch(page, "cm", options, as("alice"));
    await watch.equalsKubectl(world.plane, "configmaps", "-n", namespace);
    const events = await watch.takeEvents();
    assert.deepEqual(summary(events), ["ADDED deleted", "ADDED large", "DELETED deleted", "ADDED added"]);
    assert.deepEqual(
      events.map(({ initial }) => initial),
      [true, true, false, false],
    );
    assert.deepEqual(
      [...new Set((await watch.read("statuses")).map(({ state, reason }) => reason ?? state))],
      ["connecting", "restoring", "live"],
    );
    assert.ok(gateway.bytes < 100_000, `${gateway.bytes} bytes`);
    await eventually(async () => assert.match((await stored(page))[0], /"added"/));
  });

  it("shows a few stored rows, and then lists them with no check", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["deleted", "kept"]);
    const { page, gateway } = await world.watchedTab(t);
    await liveWatch(page, "pods", { namespace }, as("alice"));
    await untilStored(page, 1);
    await page.reload();
    await pods.remove("deleted");
    gateway.requests.length = 0;
    const watch = await startWatch(page, "pods", { namespace }, as("alice"));
    assert.deepEqual(summary(await watch.takeEvents(3)), ["ADDED deleted", "ADDED kept", "DELETED deleted"]);
    assert.equal(gateway.requests.find(({ purpose }) => purpose !== "other").purpose, "list");
  });

  it("shows nothing to another key, another query, or after maxAgeMs", async (t) => {
    const { page, gateway, options } = await reloaded(t);
    gateway.intercept = () => ({ status: 503 });
    for (const [more, connection, names] of [
      [{}, as("bob"), []],
      [{}, QUICK, []],
      [{ select: [] }, as("alice"), []],
      [{}, as("alice"), ["deleted", "large"]],
      [{}, as("alice", { maxAgeMs: 1 }), []],
    ]) {
      const watch = await startWatch(page, "configmaps", { ...options, ...more }, connection);
      await watch.firstError();
      assert.deepEqual(await watch.names(), names);
    }
    await untilStored(page, 0);
  });

  for (const status of [401, 403]) {
    it(`drops what was stored, and the rows from it, at a ${status}`, async (t) => {
      const { page, gateway, namespace, options } = await reloaded(t);
      gateway.intercept = () => ({ status });
      const watch = await startWatch(page, "configmaps", options, as("alice"));
      await watch.firstError();
      await untilStored(page, 0);
      assert.deepEqual([await watch.names(), (await watch.status()).reason], [[], "refused"]);
      gateway.intercept = undefined;
      await watch.equalsKubectl(world.plane, "configmaps", "-n", namespace);
      // After a 401 the user may be another, so only a new cluster stores.
      if (status === 401) await liveWatch(page, "configmaps", options, as("alice", { maxAgeMs: 600_000 }));
      await untilStored(page, 1);
    });
  }

  it("stores nothing of a watch that is still live after another got a 401", async (t) => {
    const { page, gateway, configMaps, options } = await reloaded(t);
    const watch = await liveWatch(page, "configmaps", options, as("alice"));
    gateway.intercept = ({ url }) => (url.includes("/pods") ? { status: 401 } : undefined);
    await (await startWatch(page, "pods", options, as("alice"))).firstError();
    await configMaps.add("later");
    await watch.takeEvents(1);
    await inPage(page, ({ closeAll }) => closeAll());
    await liveWatch(page, "services", options, as("carol"));
    await eventually(async () =>
      assert.deepEqual(
        (await stored(page)).map((text) => text.includes('"count":0')),
        [true],
      ),
    );
  });

  it("stores no Secret in any form, and nothing after forget", async (t) => {
    const { page, namespace, configMaps, options } = await reloaded(t);
    await collection(world.plane, `/api/v1/namespaces/${namespace}/secrets`).add("password", {
      stringData: { a: "b" },
    });
    await liveWatch(page, "secret", options, as("alice"));
    await liveWatch(page, { version: "v1", plural: "secrets" }, { ...options, as: "table" }, as("alice"));
    await liveWatch(page, "Secret", { ...options, as: "metadata" }, as("alice"));
    await liveWatch(page, "pods", options, as("bob"));
    const watch = await liveWatch(page, "configmaps", options, as("alice"));
    await untilStored(page, 2);
    assert.doesNotMatch(String(await stored(page)), /password/);

    await configMaps.add("pending");
    await watch.takeEvents(1);
    await watch.run(({ cluster }) => cluster.forget());
    await configMaps.add("later");
    await watch.takeEvents(1);
    await inPage(page, ({ closeAll }) => closeAll());
    await liveWatch(page, "services", options, as("carol"));
    await untilStored(page, 2);
    assert.doesNotMatch(String(await stored(page)), /large/);
  });

  for (const [name, script] of Object.entries({
    full: 'IDBObjectStore.prototype.put = () => { throw new DOMException("full", "QuotaExceededError"); }',
    blocked: 'IDBFactory.prototype.open = () => { throw new DOMException("denied", "SecurityError"); }',
    silent: "IDBFactory.prototype.open = () => ({})",
  })) {
    it(`costs only a log line if the store is ${name}`, async (t) => {
      const { namespace } = await newNamespace(world.plane, ["web"]);
      const { page } = await world.watchedTab(t);
      await page.evaluate(`void (${script})`);
      const watch = await liveWatch(page, "pods", { namespace }, as("alice"));
      await eventually(async () =>
        (await watch.read("logs")).some(({ level, resource }) => level === "warn" && resource === "persist"),
      );
      assert.deepEqual([await watch.names(), await watch.read("errors")], [["web"], []]);
    });
  }

  it("opens the stored sample of each version, and ignores a damaged or a newer one", async (t) => {
    const read = (name) =>
      readFileSync(new URL(`../../lib/samples/${name}`, import.meta.url), "utf8").trimEnd();
    const { page, gateway } = await world.watchedTab(t);
    gateway.intercept = () => ({ status: 503 });
    const query = JSON.stringify(["", "pods.v1.", ["ns"], "", "", "object", null, false]);
    const pod = (name, resourceVersion) => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name, namespace: "ns", uid: `uid-${name}`, resourceVersion },
      spec: { containers: [{ name: "web", image: "web:1", args: ["--greeting", "héllo 🌊"] }] },
    });
    const whole = [pod("web-a", "1"), pod("web-b", "2"), pod("web-c", "3")];
    const [first, second] = [read("persisted-v1.jsonl"), read("persisted-v2.jsonl")];
    for (const [key, version, text, objects] of [
      ["whole", 1, first, whole],
      ["cut", 1, first.slice(0, -9), []],
      ["short", 1, first.replace('"count":3', '"count":4'), []],
      ["whole 2", 2, second, whole],
      ["cut 2", 2, second.slice(0, -9), []],
      ["newer", 3, second, []],
    ]) {
      await putRecord(page, [key, gateway.url, query], text, version);
      const watch = await startWatch(page, "pods", { namespace: "ns" }, as(key, { maxAgeMs: 2 ** 50 }));
      await watch.firstError();
      assert.deepEqual(await watch.run(({ watch }) => watch.list()), objects, key);
    }
  });

  it("deletes anyone's expired rows", async (t) => {
    const { page, options } = await reloaded(t);
    await inStore(page, (store) => store.put({ expiresAt: 1, body: ["expired"] }, ["bob", "url", "query"]));
    await liveWatch(page, "configmaps", options, as("alice"));
    await untilStored(page, 1);
    assert.match((await stored(page))[0], /"large"/);
  });
}
