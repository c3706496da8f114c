import type { WatchStatus } from "../lib/index.js";
import { joined, Life } from "../lib/live/life.js";
import { memoLast } from "../lib/live/memo.js";
import type { Index } from "./slot.js";
import type { Table } from "./table.js";
import type { Live, Reading } from "./types.js";

/** Attaches an index to a table, and gives its read methods a life. `onStop` runs once. */
export function liveResult<R extends object>(
  name: string,
  table: Table,
  index: Index,
  reads: R,
  onStop?: () => void,
): Live<R> {
  let updates = 0;
  const reading = memoLast((status: WatchStatus, ready: boolean, _updates: number) =>
    joined(reads, { status, ready }),
  );
  const life = new Life<Reading<R>>({
    name: { resource: name, noun: "query" },
    status: () => table.status,
    readiness: () => table.readiness,
    value: (status, ready) => reading(status, ready, updates),
    retry() {
      for (const [, watch] of table.members) watch.retry();
    },
    release() {
      table.finish(index);
      table.detach(index);
      onStop?.();
    },
  });
  table.attach(index, () => {
    if (table.isStopped) return life.stop();
    updates++;
    life.queueValue();
    life.update();
  });
  life.start();
  if (table.isStopped) life.stop();
  return life.expose(reads);
}
