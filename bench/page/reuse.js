// The page's side of bench/cases/reuse.js. Each function gives milliseconds from its first call to the library.
import { connect } from "kubetide";
import { acrossTabs } from "kubetide/tabs";

let cluster;
let wider;

async function timed(work) {
  const began = performance.now();
  const size = await work();
  return { ms: performance.now() - began, size };
}

/** Resolves when `watch` has `count` rows, and the first 50 have been read. */
function rowsOf(watch, count) {
  return new Promise((resolve) => {
    const look = () => {
      if (watch.size < count) return;
      stop();
      for (const entry of watch.entries().slice(0, 50)) void entry.object;
      resolve(watch.size);
    };
    const stop = watch.on("added", look);
  });
}

const readyOf = (watch) => watch.ready.then(() => watch.size);

export function open({ shares, keepMs, persists, namespace }) {
  const share = shares ? acrossTabs({ key: "bench" }) : undefined;
  return timed(() => {
    cluster = connect({ share, keepMs, persist: persists ? { key: "bench" } : undefined });
    wider = cluster.watch("pods", { namespace });
    return readyOf(wider);
  });
}

export async function narrow(options) {
  let watch;
  const result = await timed(() => {
    watch = cluster.watch("pods", options);
    return readyOf(watch);
  });
  watch.stop();
  return result;
}

export const leave = () => wider.stop();

export function comeBack() {
  return timed(() => {
    wider = cluster.watch("pods");
    return rowsOf(wider, 50);
  });
}

export const untilReady = () => readyOf(wider);

export const reached = (version) => wider.reached(version);

/** A page's first list of one namespace. With no `count` it lasts until `ready`. */
export function firstList({ who, namespace, count }) {
  return timed(async () => {
    if (who === "fetch") {
      const reply = await fetch(`/api/v1/namespaces/${namespace}/pods?pretty=false`, { cache: "no-store" });
      return (await reply.json()).items.length;
    }
    const watch = connect().watch("pods", { namespace });
    return count ? rowsOf(watch, count) : readyOf(watch);
  });
}
