import assert from "node:assert/strict";
import { it } from "node:test";
import { openBlankPage } from "../../support/browser.js";
import { eventually } from "../../support/eventually.js";
import { newNamespace } from "../support/objects.js";
import { inPage } from "../support/probe.js";

const OBJECT_WATCHES = 30;
const TABLE_WATCHES = 10;
const EACH_TAB = OBJECT_WATCHES + TABLE_WATCHES;

/** Each watch has a selector of its own, so that none can share a connection. */
function startWatches({ record }, { namespace, objects, tables, connection }) {
  for (let index = 0; index < objects + tables; index++) {
    const as = index < objects ? "object" : "table";
    record("pods", { namespace, labelSelector: `not-${index}!=x`, as }, connection);
  }
}

const look = ({ recorders }) =>
  recorders.map(({ watch, events, statuses }) => ({
    state: watch.status.state,
    lastContact: watch.status.lastContact,
    wasLive: statuses.some((status) => status.state === "live"),
    names: watch.entries().map((entry) => entry.name),
    lastEventAt: events.at(-1)?.at,
    now: Date.now(),
  }));

async function openTabs(t, world, origin, request, prepare) {
  const context = await world.browser.newContext();
  t.after(() => context.close());
  await prepare?.(context);
  const pages = [];
  for (let count = 0; count < 3; count++) {
    pages.push(await openBlankPage(context, origin));
    await inPage(pages.at(-1), startWatches, request);
  }
  const watches = async () => (await Promise.all(pages.map((page) => inPage(page, look)))).flat();
  const all = (test, count = 3 * EACH_TAB) =>
    eventually(
      async () => {
        const seen = await watches();
        assert.equal(seen.filter(test).length, count, JSON.stringify(seen.find((watch) => !test(watch))));
        return seen;
      },
      { timeoutMs: 90_000, intervalMs: 250 },
    );
  return { pages, watches, all };
}

async function assertOwnFetchAnswers(pages) {
  for (const page of pages) {
    const ask = async () => (await fetch("/version", { signal: AbortSignal.timeout(10_000) })).status;
    assert.equal(await page.evaluate(ask), 200);
    assert.deepEqual(page.errors, []);
  }
}

export function tabs(world) {
  const counts = { objects: OBJECT_WATCHES, tables: TABLE_WATCHES };

  it("keeps 30 object and 10 table watches live in each of 3 tabs, through one kubectl proxy", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["first"]);
    const { pages, all } = await openTabs(t, world, world.plane.url, { namespace, ...counts });
    await all(({ state }) => state === "live");

    // The best of a few, so that a hiccup of the machine is not taken for the library's.
    const delays = [];
    while (delays.length < 5 && !(delays.at(-1) < 2000)) {
      const name = `try-${delays.length}`;
      await pods.add(name);
      const writtenAt = Date.now();
      const seen = await all(({ names, state }) => names.includes(name) && state === "live");
      delays.push(Math.max(...seen.map((watch) => watch.lastEventAt)) - writtenAt);
    }
    t.diagnostic(`a change reached all 120 watches in ${delays.join(", ")} ms`);
    assert.ok(delays.at(-1) < 2000, "no change arrived within 2 s");
    await assertOwnFetchAnswers(pages);

    await t.test("and in the other two once the first is closed", async () => {
      await pages.shift().close();
      await pods.add("last");
      await all(({ names, state }) => names.includes("last") && state === "live", 2 * EACH_TAB);
    });
  });

  it("takes turns where there is no WebSocket, and says live only on fresh evidence", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["first"]);
    const hideWebSocket = (context) => context.addInitScript("delete globalThis.WebSocket");
    const { pages, all } = await openTabs(t, world, world.plane.url, { namespace, ...counts }, hideWebSocket);
    await all(({ wasLive, names }) => wasLive && names.includes("first"));

    await pods.add("second");
    const writtenAt = Date.now();
    await all(({ state, lastContact, names, now }) => {
      const current = names.includes("second");
      return current && (state !== "live" || now - lastContact <= 30_000);
    });
    t.diagnostic(`a change reached all 120 watches in ${Date.now() - writtenAt} ms`);
    await assertOwnFetchAnswers(pages);
  });

  it("takes turns when a gateway refuses to upgrade", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["first"]);
    const gateway = await world.gateway(t);
    gateway.refuseWebSocket = true;
    const { pages, all } = await openTabs(t, world, gateway.url, { namespace, objects: 3, tables: 1 });
    await all(({ wasLive }) => wasLive, 12);
    await pods.add("second");
    await all(({ names }) => names.includes("second"), 12);
    assert.ok(gateway.requests.some((request) => request.websocket));
    await assertOwnFetchAnswers(pages);
  });

  it("recovers every watch, WebSockets too, when all connections break", async (t) => {
    const { namespace, pods } = await newNamespace(world.plane, ["first"]);
    const gateway = await world.gateway(t);
    const { all } = await openTabs(t, world, gateway.url, { namespace, objects: 4, tables: 2 });
    await all(({ state }) => state === "live", 18);
    gateway.intercept = () => ({ status: 502 });
    gateway.cut();
    await all(({ state }) => state === "stale", 18);
    await pods.remove("first");
    await pods.add("second");
    gateway.intercept = undefined;
    await all(({ state, names }) => state === "live" && `${names}` === "second", 18);
  });
}
