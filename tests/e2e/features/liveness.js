import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually } from "../../support/eventually.js";
import { newNamespace } from "../support/objects.js";
import { inPage, liveWatch, Probe, QUICK, summary } from "../support/probe.js";

const IMPATIENT = { ...QUICK, staleAfterMs: 6000 };

export function liveness(world) {
  // The server sends bookmarks for pods, and none for Events.
  for (const resource of ["pods", "events"]) {
    it(`keeps a quiet watch of ${resource} live through renewals, with no flicker and no list`, async (t) => {
      const { namespace } = await newNamespace(world.plane, ["web"]);
      const { page, gateway } = await world.watchedTab(t);
      const watch = await liveWatch(page, resource, { namespace }, IMPATIENT);
      const states = await watch.states();
      const lists = gateway.count("list");
      const since = Date.now();

      await eventually(async () => (await watch.status()).lastContact > since + IMPATIENT.staleAfterMs);
      await eventually(() => gateway.count("watch") >= 2);
      assert.deepEqual(await watch.states(), states);
      assert.equal(gateway.count("list"), lists);
      assert.ok(gateway.count("check") <= gateway.count("watch") + 1, "at most one probe for each watch");
      assert.deepEqual([await watch.takeEvents(), await watch.read("errors")], [[], []]);
    });
  }

  it("notices a half-open connection, says stale, and catches up", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane);
    const { page, gateway } = await world.watchedTab(t);
    const watch = await liveWatch(page, "pods", { namespace }, IMPATIENT);
    gateway.stall();
    await pods.add("unseen");

    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);
    assert.deepEqual(summary(await watch.takeEvents()), ["ADDED unseen"]);
    const stale = (await watch.read("statuses")).find((status) => status.state === "stale");
    assert.deepEqual([stale.error.code, stale.size], ["timeout", 0]);
  });

  it("drops the part of a line that a broken connection left", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane);
    const { page, gateway } = await world.watchedTab(t);
    const watch = await liveWatch(page, "pods", { namespace });
    gateway.tear();
    await pods.add("torn");
    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);
    assert.deepEqual(summary(await watch.takeEvents()), ["ADDED torn"]);
    assert.equal(gateway.count("list"), 1);
  });

  it("gets every change through a server that would gzip a watch anew at each flush", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane);
    const { page, gateway } = await world.watchedTab(t);
    gateway.gzipsWatches = true;
    const watch = await liveWatch(page, "pods", { namespace }, { staleAfterMs: 600_000 });
    for (const name of ["first", "second", "third"]) {
      await pods.add(name);
      assert.deepEqual(summary(await watch.takeEvents(1)), [`ADDED ${name}`]);
    }
  });

  it("asks for fresh headers after a 401", async (t) => {
    const { namespace } = await newNamespace(world.plane, ["web"]);
    const { page, gateway } = await world.watchedTab(t);
    gateway.intercept = ({ headers }) => (headers["x-token"] === "fresh" ? undefined : { status: 401 });
    const start = ({ record }, namespace) => {
      let token = "expired";
      const headers = async ({ refresh }) => {
        if (refresh) token = "fresh";
        return { "x-token": token };
      };
      return record("pods", { namespace }, { headers });
    };
    const watch = new Probe(page, await inPage(page, start, namespace));
    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);
    assert.equal(gateway.requests[0].headers["x-token"], "expired");
  });

  it("fails once maxRetries are spent, and keeps its cache", async (t) => {
    const { namespace } = await newNamespace(world.plane, ["web"]);
    const { page, gateway } = await world.watchedTab(t);
    const watch = await liveWatch(page, "pods", { namespace }, { backoff: { initialMs: 10, maxRetries: 3 } });
    gateway.requests.length = 0;
    gateway.intercept = () => ({ status: 503, body: "no healthy upstream" });
    gateway.cut();
    const { error } = await watch.reaches("failed");
    assert.deepEqual([error.code, error.retrying], ["server", false]);
    assert.equal(gateway.requests.length, 3);
    assert.deepEqual(await watch.names(), ["web"]);
  });

  it("frees the connection when its signal aborts, and says stopped last", async (t) => {
    const { namespace } = await newNamespace(world.plane, ["web"]);
    const { page, gateway } = await world.watchedTab(t);
    const start = ({ record }, namespace) => {
      globalThis.controller = new AbortController();
      return record("pods", { namespace, signal: controller.signal });
    };
    const watch = new Probe(page, await inPage(page, start, namespace));
    await watch.reaches("live");
    assert.equal(gateway.streams, 1);
    await page.evaluate("controller.abort()");
    await eventually(() => gateway.streams === 0);
    assert.equal((await watch.states()).at(-1), "stopped");
  });
}
