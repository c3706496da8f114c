// The soak's page: a dashboard's lasting watches, and a stream of short-lived ones. It keeps no history.
import { connect } from "kubetide";

export { heldBytes } from "../../bench/page/probes.js";

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const cluster = connect({ staleAfterMs: 10_000, backoff: { maxMs: 4000 } });
const lasting = [];

export const tally = { events: 0, outages: 0, starts: 0, outOfTurn: [] };

/** Applies events to a map, as a user's own store would. */
function replayer() {
  const replayed = new Map();
  const apply = ({ type, uid, name, object }) => {
    tally.events++;
    if (replayed.has(uid) === (type === "ADDED")) tally.outOfTurn.push(`${type} ${name}`);
    if (type === "DELETED") replayed.delete(uid);
    else replayed.set(uid, object);
  };
  return { replayed, apply };
}

const LISTENERS = {
  event: (watch, apply) => watch.on("event", apply),
  batch: (watch, apply) => watch.on("batch", (events) => events.forEach(apply)),
  async iterator(watch, apply) {
    for await (const event of watch) {
      apply(event);
      await sleep(5);
    }
  },
};

export function startLasting(queries) {
  for (const { resource, options, listener } of queries) {
    const watch = cluster.watch(resource, options);
    const { replayed, apply } = replayer();
    LISTENERS[listener](watch, apply);
    let state;
    watch.on("status", (status) => {
      if (state === "live" && status.state === "stale") tally.outages++;
      state = status.state;
    });
    lasting.push({ watch, replayed });
  }
}

/** Most are queries never seen before; every fourth shares a lasting one's. Each is stopped in a new phase. */
export async function startAndStop({ count, overMs, namespace, shared }) {
  const stops = [];
  const began = performance.now();
  for (let index = 1; index <= count; index++) {
    const serial = ++tally.starts;
    const fresh = { namespace, labelSelector: `shard=${serial % 10},not-${serial}!=x` };
    const as = ["object", "table", "metadata"][serial % 3];
    const watch = serial % 4 ? cluster.watch("pods", { ...fresh, as }) : cluster.watch("pods", shared);
    watch.on("status", () => watch.entries()[0]?.object);
    if (serial % 5 === 0) watch.stop();
    else stops.push(sleep((serial * 37) % 400).then(() => watch.stop()));
    await sleep(began + (overMs * index) / count - performance.now());
  }
  await Promise.all(stops);
}

export function contents() {
  return JSON.stringify(
    lasting.map(({ watch, replayed }) => ({
      state: watch.status.state,
      error: watch.status.error?.message,
      cache: watch.list(),
      replayed: [...replayed.values()],
    })),
  );
}

export const close = () => cluster.close();
