// What is saved by not loading: a real kube-apiserver, behind 50 Mbit/s and 40 ms.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startGateway } from "../../tests/e2e/support/gateway.js";
import { startControlPlane } from "../../tests/support/control-plane.js";
import { Fleet } from "../data/fleet.js";
import { grows, median, memory, time } from "../report.js";
import { populate } from "./link.js";

const TABS = 10;
const QUICK_MS = 50;
const CHANGES = 100;
/** Longer than one watch request lasts. */
const STEADY_MS = 30_000;

const count = (values) => String(median(values));
const of = (results, key) => results.map((result) => result[key]);
const withoutList = (results) => ({
  goal: `${QUICK_MS} ms, and no list`,
  result: `${count(of(results, "lists"))} lists`,
  hit: median(of(results, "ms")) <= QUICK_MS && Math.max(...of(results, "lists")) === 0,
});

/** Runs `work` with a control plane that `fill` has written to, and a way to open pages on it. */
async function onLink({ browser, pageFolder, rounds }, fill, work) {
  const plane = await startControlPlane();
  try {
    const stored = await fill(plane);
    const proxy = await plane.startDistantProxy();
    proxy.link.limit({ bitsPerSecond: 50e6, roundTripMs: 40 });
    await (await fetch(`${proxy.url}/version`)).text();
    const gateway = await startGateway(proxy.url);

    /** The gateway counts requests, at a cost in time. So it is left out where a small time is compared. */
    async function openTab(context, { counted = true } = {}) {
      const page = await context.newPage();
      const load = async () => {
        await page.goto(`${counted ? gateway.url : proxy.url}/static/${pageFolder}`);
        await page.evaluate(() => import(`${location.href}reuse.js`).then(() => {}));
      };
      const run = async ([name, argument]) => (await import(`${location.href}reuse.js`))[name](argument);
      await load();
      return { load, call: (name, argument) => page.evaluate(run, [name, argument]) };
    }
    async function costOf(action) {
      const before = [proxy.link.bytes, gateway.requests.length, gateway.count("list")];
      const result = await action();
      const [wire, requests, lists] = [proxy.link.bytes, gateway.requests.length, gateway.count("list")].map(
        (now, index) => now - before[index],
      );
      return { ...result, wire, requests, lists, open: gateway.streams };
    }
    /** Runs each entrant in a new browser context, `rounds` times in turn. */
    async function inTurn(entrants) {
      const results = Object.fromEntries(Object.keys(entrants).map((name) => [name, []]));
      for (let round = 0; round < rounds; round++) {
        for (const [name, entrant] of Object.entries(entrants)) {
          const context = await browser.newContext();
          results[name].push(await entrant(context).finally(() => context.close()));
          console.error(`  ${name}: ${JSON.stringify(results[name].at(-1))}`);
        }
      }
      return results;
    }
    let writes = 0;
    /** Changes some pods, and then something else, as a real cluster would. Gives the last pod's version. */
    async function change(pods = stored) {
      const patch = { metadata: { annotations: { write: String(++writes) } } };
      let reply;
      for (const { namespace, name } of pods.slice(0, CHANGES))
        reply = await plane.request("PATCH", `/api/v1/namespaces/${namespace}/pods/${name}`, patch);
      await plane.request("POST", "/api/v1/namespaces/default/configmaps", {
        metadata: { name: `w${writes}` },
      });
      return reply.metadata.resourceVersion;
    }
    return await work({ stored, openTab, costOf, inTurn, change }).finally(() => gateway.close());
  } finally {
    await plane.stop();
  }
}

async function manyTabs({ stored, openTab, costOf, inTurn, change }) {
  const session = (tabCount) => (context) =>
    costOf(async () => {
      const [tabs, times] = [[], []];
      while (tabs.length < tabCount) {
        tabs.push(await openTab(context));
        const { ms, size } = await tabs.at(-1).call("open", { shares: true });
        assert.equal(size, stored.length);
        times.push(ms);
      }
      const version = await change();
      for (const tab of tabs) await tab.call("reached", version);
      return { first: times[0], second: times[1] };
    });
  /** Both sessions last equally long, since requests depend on the time. */
  const lasting = (tabCount) => (context) =>
    costOf(async () => (await Promise.all([session(tabCount)(context), sleep(STEADY_MS)]))[0]);
  const { one, ten } = await inTurn({ one: lasting(1), ten: lasting(TABS) });
  const row = (what, show, key) => ({
    work: `ten tabs: ${what}`,
    kubetide: show(of(ten, key)),
    peer: `one tab: ${show(of(one, key))}`,
    ...grows(1.2, of(one, key), of(ten, key)),
  });
  return [
    row("bytes on the link", memory, "wire"),
    row("requests", count, "requests"),
    row("open watches", count, "open"),
    {
      work: "a second tab, to `ready`",
      kubetide: time(of(ten, "second")),
      peer: `the first: ${time(of(ten, "first"))}`,
      ...grows(0.1, of(ten, "first"), of(ten, "second")),
    },
  ];
}

async function onePage({ stored, openTab, costOf, inTurn, change }) {
  const { namespace, name, labels } = stored[stored.length >> 1];
  const labelSelector = Object.fromEntries(Object.entries(labels).slice(0, 1));
  const narrower = {
    "a namespace": { namespace },
    "a name": { namespace, name },
    "labels in a namespace": { namespace, labelSelector },
    "labels in all namespaces": { labelSelector },
    "two fields of every pod": { select: ["spec.nodeName", "status.phase"] },
  };
  const { page } = await inTurn({
    async page(context) {
      const tab = await openTab(context);
      const results = { load: await costOf(() => tab.call("open", { keepMs: 60_000 })) };
      for (const [what, options] of Object.entries(narrower))
        results[what] = await costOf(() => tab.call("narrow", options));
      await tab.call("leave");
      await sleep(1000);
      await change();
      results.back = await costOf(async () => ({
        ...(await tab.call("comeBack")),
        all: await tab.call("untilReady"),
      }));
      assert.equal(results.back.all, stored.length);
      return results;
    },
  });
  const [load, back] = [of(page, "load"), of(page, "back")];
  return [
    ...Object.keys(narrower).map((what) => ({
      work: `a narrower watch, to \`ready\`: ${what} (${page[0][what].size} pods)`,
      kubetide: time(of(of(page, what), "ms")),
      ...withoutList(of(page, what)),
    })),
    {
      work: "a return to a route, to the first 50 rows",
      kubetide: time(of(back, "ms")),
      ...withoutList(back),
    },
    {
      work: `the same, ${CHANGES} pods changed: bytes on the link`,
      kubetide: memory(of(back, "wire")),
      peer: `a list: ${memory(of(load, "wire"))}`,
    },
  ];
}

/** Tabs, narrower watches and `keepMs`. */
export function reuse(tools) {
  const fill = (plane) => populate(plane, new Fleet(tools.pods / 5, "mixed"));
  return onLink(tools, fill, async (link) => [...(await onePage(link)), ...(await manyTabs(link))]);
}

const SMALL_LISTS = [60, 600, 1500, 2000];

async function fillSmall(plane) {
  const stored = [];
  for (const size of SMALL_LISTS) {
    const fleet = new Fleet(size, "mixed");
    stored.push(...(await populate(plane, fleet, `pods-${size}`)));
  }
  return stored;
}

async function freshPages({ stored, openTab, inTurn, change }) {
  const rows = [];
  for (const [size, until, goal] of [
    [60, "all rows", 1.15],
    [600, "all rows", 1.15],
    [2000, "`ready`", 1],
  ]) {
    const entrant = (who) => async (context) => {
      const tab = await openTab(context, { counted: false });
      // A new renderer is busy for a moment.
      await sleep(300);
      const result = await tab.call("firstList", {
        who,
        namespace: `pods-${size}`,
        count: until === "all rows" && size,
      });
      assert.equal(result.size, size);
      return result;
    };
    const { ours, peer } = await inTurn({ ours: entrant("kubetide"), peer: entrant("fetch") });
    rows.push({
      work: `${size.toLocaleString("en")} pods on a fresh page, to ${until}`,
      kubetide: time(of(ours, "ms")),
      peer: `fetch: ${time(of(peer, "ms"))}`,
      ...grows(goal, of(peer, "ms"), of(ours, "ms")),
    });
  }

  const namespace = "pods-1500";
  const { visits } = await inTurn({
    async visits(context) {
      const tab = await openTab(context, { counted: false });
      const start = async (persists) => {
        await tab.load();
        await sleep(300);
        return (await tab.call("open", { persists, namespace })).ms;
      };
      await start(true);
      await sleep(1000);
      const cold = await start(false);
      await change(stored.filter((pod) => pod.namespace === namespace));
      return { cold, restored: await start(true) };
    },
  });
  const [cold, restored] = [of(visits, "cold"), of(visits, "restored")];
  const work = "1,500 pods that `persist` restored, to `ready`";
  return [
    ...rows,
    { work, kubetide: time(restored), peer: `no \`persist\`: ${time(cold)}`, ...grows(1, cold, restored) },
  ];
}

/** Small lists, where the time to start counts. */
export function small(tools) {
  return onLink(tools, fillSmall, freshPages);
}
