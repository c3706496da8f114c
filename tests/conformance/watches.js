import assert from "node:assert/strict";
import { on, once } from "node:events";
import { it } from "node:test";
import { WebSocket } from "ws";
import { eventually } from "../support/eventually.js";
import { brief, STREAMING, versionOf } from "./client.js";

export function watchCases(api, forgetHistory) {
  const now = async (path) => `resourceVersion=${versionOf(await api.get(path))}`;

  it("sends each change in order, live and again as a replay", async () => {
    const path = await api.configMaps({ old: {} });
    const from = await now(path);
    const live = await api.watch(path, from);
    const added = await api.ok("POST", path, { metadata: { name: "a" } });
    await api.configMaps({ elsewhere: {} });
    const modified = await api.ok("PATCH", `${path}/a`, { data: { n: "1" } });
    await api.ok("DELETE", `${path}/a`);

    const events = await live.take(3);
    assert.deepEqual(brief(events), ["ADDED a", "MODIFIED a", "DELETED a"]);
    assert.deepEqual(
      [events[0].object, events[1].object, events[2].object.data],
      [added, modified, { n: "1" }],
    );
    assert.ok(BigInt(versionOf(events[2].object)) > BigInt(versionOf(modified)));
    assert.deepEqual(await (await api.watch(path, from)).take(3), events);
  });

  it("starts with what exists when given no resourceVersion", async () => {
    const events = await (await api.watch(await api.configMaps({ a: {}, b: {} }))).take(2);
    assert.deepEqual(brief(events).sort(), ["ADDED a", "ADDED b"]);
  });

  it("reports an object that leaves a selector as deleted, in its last matching state", async () => {
    const path = await api.configMaps({ a: {} });
    const watch = await api.watch(path, `labelSelector=app%3Dweb&${await now(path)}`);
    const label = (app) => api.ok("PATCH", `${path}/a`, { metadata: { labels: { app } } });
    await label("db");
    await label("web");
    const left = await label("db");
    const events = await watch.take(2);
    assert.deepEqual(brief(events), ["ADDED a", "DELETED a"]);
    const { labels, resourceVersion } = events[1].object.metadata;
    assert.deepEqual([labels, resourceVersion], [{ app: "web" }, versionOf(left)]);
  });

  it("ends a streaming list's first state with an annotated bookmark, and goes on", async () => {
    const path = await api.configMaps({ a: {}, b: {} });
    const watch = await api.watch(path, STREAMING);
    const first = [await watch.next(), await watch.next()];
    assert.deepEqual(brief(first).sort(), ["ADDED a", "ADDED b"]);
    const { type, object } = await watch.next();
    const end = { "k8s.io/initial-events-end": "true" };
    assert.deepEqual([type, object.kind, object.metadata.annotations], ["BOOKMARK", "ConfigMap", end]);
    assert.ok(first.every((event) => BigInt(versionOf(event.object)) <= BigInt(versionOf(object))));
    await api.ok("DELETE", `${path}/a`);
    assert.deepEqual(brief(await watch.take(1)), ["DELETED a"]);
  });

  it("sends a bookmark before the timeout, past changes that the watch did not want", async () => {
    const path = await api.configMaps();
    await eventually(async () => {
      const watch = await api.watch(path, `allowWatchBookmarks=true&timeoutSeconds=4&${await now(path)}`);
      const unwanted = await api.get(`${await api.configMaps({ a: {} })}/a`);
      const [{ type, object }] = await watch.take(1);
      assert.equal(type, "BOOKMARK");
      assert.ok(BigInt(versionOf(object)) >= BigInt(versionOf(unwanted)));
    });
  });

  it("stays silent from a resourceVersion in the future, and ends on time", async () => {
    const path = await api.configMaps({ a: {} });
    const started = performance.now();
    const watch = await api.watch(path, "resourceVersion=99999999&timeoutSeconds=1&allowWatchBookmarks=true");
    await api.ok("DELETE", `${path}/a`);
    assert.deepEqual(await watch.take(), []);
    assert.ok(performance.now() - started > 900);
  });

  it("refuses bad options", async () => {
    await api.refused(400, "GET", "/api/v1/pods?watch=1&timeoutSeconds=soon");
    await api.refused(400, "GET", "/api/v1/pods?watch=1&labelSelector=a%20b");
    await api.refused(422, "GET", "/api/v1/pods?watch=1&sendInitialEvents=true");
    await api.refused(422, "GET", "/api/v1/pods?watch=1&resourceVersionMatch=NotOlderThan");
  });

  it("watches by WebSocket: an event a text message, and 1000 at the timeout", async () => {
    const url = api.url.replace("http", "ws") + (await api.configMaps({ a: {}, b: {} }));
    const socket = new WebSocket(`${url}?watch=1&timeoutSeconds=2`, { origin: api.url });
    const closed = once(socket, "close");
    const events = [];
    for await (const [data, isBinary] of on(socket, "message")) {
      assert.equal(isBinary, false);
      if (events.push(JSON.parse(data)) === 2) break;
    }
    assert.deepEqual(brief(events).sort(), ["ADDED a", "ADDED b"]);
    assert.equal((await closed)[0], 1000);

    const [error] = await once(
      new WebSocket(`${url}?watch=1&labelSelector=a%20b`, { origin: api.url }),
      "error",
    );
    assert.match(error.message, /400/);
  });

  // Last, since the real server is restarted for it.
  it("answers a forgotten resourceVersion with an ERROR event of code 410, and ends", async () => {
    const path = await api.configMaps({ a: {} });
    const from = await now(path);
    await api.ok("DELETE", `${path}/a`);
    await forgetHistory();
    const events = await (await eventually(() => api.watch(path, from))).take();
    const seen = events.map(({ type, object }) => [type, object.kind, object.code, object.reason]);
    assert.deepEqual(seen, [["ERROR", "Status", 410, "Expired"]]);
  });
}
