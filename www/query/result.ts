import type { WatchStatus } from "../lib/index.js";
import { readiness, stoppedEarly, stoppedStatus } from "./life.js";
import type { Index } from "./slots.js";
import { Subscribers } from "./subscribers.js";
import type { Table } from "./table.js";
import type { Live, Reading } from "./types.js";

/** Joins two objects and keeps their getters. It is frozen, which also keeps Vue from wrapping it. */
function joined<A extends object, B extends object>(a: A, b: B): A & B {
  return Object.freeze(Object.defineProperties(b, Object.getOwnPropertyDescriptors(a))) as A & B;
}

/** Attaches an index to a table, and gives its read methods a life. `onStop` runs once. */
export function liveResult<R extends object>(
  name: string,
  table: Table,
  index: Index,
  reads: R,
  onStop?: () => void,
): Live<R> {
  const [ready, settle] = readiness();
  let end: WatchStatus | undefined;
  let wasReady = false;
  const subscribers = new Subscribers<Reading<R>>(() =>
    joined(reads, { status: end ?? table.status, ready: end ? wasReady : table.isReady }),
  );

  function stop(): void {
    if (end) return;
    end = stoppedStatus(table.status);
    wasReady = table.isReady;
    table.detach(index);
    onStop?.();
    settle(wasReady ? undefined : stoppedEarly(name));
    subscribers.notify();
  }

  table.attach(index, () => {
    if (table.isStopped) return stop();
    if (table.isReady || table.refusal) settle(table.refusal);
    subscribers.notify();
  });
  if (table.isStopped) stop();
  return joined(reads, {
    get status() {
      return end ?? table.status;
    },
    ready,
    subscribe: subscribers.subscribe,
    stop,
  });
}
