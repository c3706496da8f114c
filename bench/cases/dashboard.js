// The built dashboard on the pods of a very large cluster, with their usage.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createTestServer } from "kubetide/testing";
import { root } from "../../tests/support/processes.js";
import { mainThreadClock } from "../browser.js";
import { Fleet } from "../data/fleet.js";
import { tablePage } from "../data/scenarios.js";
import { task, time } from "../report.js";

const METRICS = "metrics.k8s.io/v1beta1";
const CHANGE_MS = 10;
const GIVE_UP_MS = 240_000;
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** Each pod's memory is the number of the poll, so that the page shows which poll it has. */
function metricsPage(pods, metadata, poll) {
  const items = pods.map(({ name, namespace, workload }, i) => ({
    metadata: { name, namespace },
    containers: workload.containers.map(({ name }, at) => ({
      name,
      usage: { cpu: `${((i + poll) * 7_654_321) % 1e9}n`, memory: `${at ? 0 : poll}Mi` },
    })),
  }));
  return JSON.stringify({ kind: "PodMetricsList", apiVersion: METRICS, metadata, items });
}

/** Serves the checkout, the fleet and its usage. The in-memory server answers all else, such as discovery. */
async function startSite(fleet) {
  const api = await createTestServer();
  // Discovery lists the metrics API once it has an object.
  api.apply({ apiVersion: METRICS, kind: "PodMetrics", metadata: { name: "any" }, containers: [] });
  const site = { polls: 0 };
  /** Pods change only while they are watched, so the pages of a list agree. */
  function watch(query, response) {
    const change = () =>
      response.write(`{"type":"MODIFIED","object":${fleet.print(fleet.change(), "table")}}\n`);
    const changing = setInterval(change, CHANGE_MS);
    const stop = () => {
      clearInterval(changing);
      clearTimeout(ending);
      response.end();
    };
    const ending = setTimeout(stop, 1000 * Number(query.get("timeoutSeconds") ?? 3600));
    response.on("close", stop);
  }
  function list(query, isUsage) {
    const from = Number(query.get("continue"));
    const to = from + Number(query.get("limit") ?? Infinity);
    const left = fleet.pods.length - to;
    const more = left > 0 && { continue: String(to), remainingItemCount: left };
    const pods = fleet.pods.slice(from, to);
    if (isUsage) return metricsPage(pods, { ...more }, from === 0 ? ++site.polls : site.polls);
    const metadata = JSON.stringify({ resourceVersion: String(fleet.resourceVersion), ...more });
    return tablePage(
      metadata,
      pods.map((pod) => fleet.print(pod, "table")),
    );
  }
  async function answer({ url, headers: { accept } }, response) {
    const { pathname, searchParams: query } = new URL(url, "http://localhost");
    const isUsage = pathname === `/apis/${METRICS}/pods`;
    if (pathname === "/api/v1/pods" || (isUsage && !query.has("watch"))) {
      response.writeHead(200, { "content-type": "application/json" });
      if (query.has("watch")) watch(query, response);
      else response.end(list(query, isUsage));
    } else if (/^\/(apis?|version)(\/|$)/.test(pathname)) {
      const reply = await api.fetch(url, { headers: { accept } });
      response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
      await pipeline(Readable.fromWeb(reply.body), response);
    } else {
      const file = pathname === "/" ? "/index.html" : pathname;
      const body = await readFile(join(root, file));
      response.writeHead(200, { "content-type": TYPES[extname(file)] }).end(body);
    }
  }
  const server = createServer((request, response) =>
    answer(request, response).catch(() => (response.headersSent ? response : response.writeHead(404)).end()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(site, {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
      api.close();
    },
  });
}

/** Runs in the page. Gives the time at which the table is live with every pod, and shows this poll or a later one. */
function showsPoll([size, poll]) {
  const table = document.querySelector("kubetide-table");
  const text = (selector) => table.shadowRoot.querySelector(selector)?.textContent ?? "";
  const isLive =
    table?.status.state === "live" && text("[part=count]") === `${size.toLocaleString("en")} rows`;
  return isLive && Number.parseInt(text("[part='cell column-memory']"), 10) >= poll && performance.now();
}

function startNoting() {
  globalThis.noted = { longest: 0, lapses: 0 };
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) noted.longest = Math.max(noted.longest, duration);
  }).observe({ type: "longtask" });
  addEventListener("kubetide-status", ({ detail }) => (noted.lapses += Number(detail.state !== "live")));
}

async function visit(browser, fleet) {
  const site = await startSite(fleet);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  try {
    const mainThreadMs = await mainThreadClock(page);
    const shown = async (poll) => {
      const options = { polling: 250, timeout: GIVE_UP_MS };
      return (await page.waitForFunction(showsPoll, [fleet.pods.length, poll], options)).jsonValue();
    };
    await page.goto(`${site.url}/?resource=pods&namespace=`);
    const ms = await shown(1);
    // From the end of one poll to the end of the next.
    const from = await shown(site.polls);
    const [poll, began] = [site.polls, await mainThreadMs()];
    await page.evaluate(startNoting);
    const elapsed = (await shown(poll + 1)) - from;
    const busy = (1000 * ((await mainThreadMs()) - began)) / elapsed;
    return { ms, busy, ...(await page.evaluate(() => noted)) };
  } finally {
    await page.close();
    site.close();
  }
}

export async function dashboard({ pods, race, browser }) {
  const fleet = new Fleet(2 * pods);
  const { ours } = await race({}, { ours: { unchecked: true } }, () => visit(browser, fleet));
  const steady = ours.lapses.filter((count) => count === 0).length;
  const work = `the dashboard, ${fleet.pods.length.toLocaleString("en")} pods with usage, 100 changes a second`;
  return [
    { work: `${work}: to live, with usage shown`, kubetide: time(ours.ms) },
    {
      work: "the same, through the next poll of usage",
      kubetide: `${time(ours.busy)} of the main thread in each second; longest task ${task(ours.longest)}`,
      goal: "live throughout",
      result: `in ${steady} of ${ours.lapses.length} rounds`,
      hit: steady === ours.lapses.length,
    },
  ];
}
