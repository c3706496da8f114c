import { openBlankPage } from "../../tests/support/browser.js";
import { startControlPlane } from "../../tests/support/control-plane.js";
import { Fleet } from "../data/fleet.js";
import { grows, median, memory, responsive, task, time } from "../report.js";
import { populate } from "./link.js";

const ROWS_GOAL_MS = 200;
const CHANGES = 100;

/** Runs in the page: one start with `persist`, timed from `connect`, and then the save that follows it. */
async function start() {
  const { connect } = await import("kubetide");
  const { put } = IDBObjectStore.prototype;
  const saved = new Promise((resolve) => {
    IDBObjectStore.prototype.put = function (...args) {
      this.transaction.addEventListener("complete", resolve);
      return put.apply(this, args);
    };
  });
  const began = performance.now();
  const watch = connect({ persist: { key: "bench" } }).watch("pods");
  let firstRow;
  watch.on("batch", () => {
    firstRow ??= performance.now() - began;
  });
  await watch.ready;
  const ms = performance.now() - began;
  await new Promise((resolve) => setTimeout(resolve));
  const tasks = [];
  new PerformanceObserver((list) => tasks.push(...list.getEntries())).observe({ type: "longtask" });
  await saved;
  await new Promise((resolve) => setTimeout(resolve, 100));
  const inSave = tasks.filter(({ startTime }) => startTime > began + ms).map(({ duration }) => duration);
  return { firstRow, ms, size: watch.size, longest: Math.max(0, ...inSave) };
}

/** A reload with `persist` against a first visit, on a real kube-apiserver behind a slow link. */
export async function reload({ pods, rounds, browser }) {
  const size = pods / 5;
  const plane = await startControlPlane();
  try {
    const stored = await populate(plane, new Fleet(size, "mixed"));
    const proxy = await plane.startDistantProxy();
    proxy.link.limit({ bitsPerSecond: 50e6, roundTripMs: 40 });
    const [cold, warm] = [[], []];
    const measure = async (page) => {
      const bytes = proxy.link.bytes;
      const result = await page.evaluate(start);
      if (result.size !== size) throw new Error(`${result.size} pods, not ${size}`);
      console.error(`  ${JSON.stringify(result)}`);
      return { ...result, wire: proxy.link.bytes - bytes };
    };
    for (let round = 0; round < rounds; round++) {
      const page = await openBlankPage(browser, proxy.url);
      cold.push(await measure(page));
      await page.reload();
      for (const { namespace, name } of stored.slice(0, CHANGES)) {
        const patch = { metadata: { annotations: { round: String(round) } } };
        await plane.request("PATCH", `/api/v1/namespaces/${namespace}/pods/${name}`, patch);
      }
      // A real cluster has always written something else since, so no pod's event proves the watch current.
      await plane.request("POST", "/api/v1/namespaces/default/configmaps", {
        metadata: { name: `r${round}` },
      });
      warm.push(await measure(page));
      await page.close();
    }
    const of = (results, key) => results.map((result) => result[key]);
    const row = (what, show, key) => ({
      work: `a reload of ${size.toLocaleString("en")} pods, ${CHANGES} changed: ${what}`,
      kubetide: show(of(warm, key)),
      peer: `a first visit: ${show(of(cold, key))}`,
    });
    return [
      {
        ...row("to all rows", time, "firstRow"),
        peer: "",
        goal: `${ROWS_GOAL_MS} ms`,
        hit: median(of(warm, "firstRow")) <= ROWS_GOAL_MS,
      },
      { ...row("to `ready`", time, "ms"), ...grows(1, of(cold, "ms"), of(warm, "ms")) },
      row("bytes on the link", memory, "wire"),
      {
        ...row("the longest task of a save", task, "longest"),
        ...responsive(of([...cold, ...warm], "longest")),
      },
    ];
  } finally {
    await plane.stop();
  }
}
