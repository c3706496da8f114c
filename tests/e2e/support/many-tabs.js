import assert from "node:assert/strict";
import { openBlankPage } from "../../support/browser.js";
import { eventually } from "../../support/eventually.js";
import { inPage } from "./probe.js";

/** What a large dashboard keeps open in each tab. */
export const DASHBOARD = { objects: 30, tables: 10 };

/** Each watch has a selector of its own, so that none can share a connection. */
function startWatches({ record }, { namespace, objects, tables }) {
  for (let index = 0; index < objects + tables; index++) {
    const as = index < objects ? "object" : "table";
    record("pods", { namespace, labelSelector: `not-${index}!=x`, as });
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

/** Opens three tabs of one browser context, each with the watches that `request` counts. */
export async function openTabs(context, origin, request) {
  const pages = [];
  for (let count = 0; count < 3; count++) {
    pages.push(await openBlankPage(context, origin));
    await inPage(pages.at(-1), startWatches, request);
  }
  const everyOnePasses = async (test) => {
    const seen = (await Promise.all(pages.map((page) => inPage(page, look)))).flat();
    assert.equal(seen.length, pages.length * (request.objects + request.tables));
    assert.deepEqual(
      seen.filter((watch) => !test(watch)),
      [],
    );
    return seen;
  };
  /** Waits until every watch of every tab passes `test` at once. */
  const all = (test) => eventually(() => everyOnePasses(test), { timeoutMs: 120_000, intervalMs: 500 });
  return { pages, all };
}
