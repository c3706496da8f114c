import type { WatchEvent } from "../lib/index.js";
import { type Layout, layOut } from "../ui/fields.js";
import { RowIndex, type RowTest, rowTest } from "../ui/row-index.js";

/** How long one task may index rows before the page gets its turn. */
const SLICE_MS = 10;
/** Rows that lag the watch by more than this are not live. */
export const MAX_LAG_MS = 1000;

let channel: MessageChannel | undefined;
const waiting: (() => void)[] = [];

/**
 * Runs in a task of its own. Timers would crawl in a hidden tab, and the queue would grow. The library's
 * `nextTask` would do, but the widget is built on the public API alone.
 */
function soon(task: () => void): void {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => waiting.shift()?.();
  }
  waiting.push(task);
  channel.port2.postMessage(0);
}

/** Feeds changes to a `RowIndex` in short tasks, and builds the next index behind the one on screen. */
export class Rows {
  /** The index to draw. It stands still while another order or layout is being built. */
  shown: RowIndex;
  #next: RowIndex;
  #test = rowTest("", false);
  /** Work to do, in order. Each step of a job puts one row into `#next`, or takes one out. */
  #jobs: Iterator<void>[] = [];
  #behindSince: number | undefined;
  #scheduled = false;
  readonly #onChange: () => void;
  readonly #onBacklogCleared: () => void;

  constructor(onChange: () => void, onBacklogCleared: () => void) {
    this.#onChange = onChange;
    this.#onBacklogCleared = onBacklogCleared;
    this.shown = this.#next = this.#empty();
  }

  /** How long changes have been waiting, in milliseconds, or `undefined` if none is. */
  get lag(): number | undefined {
    return this.#behindSince === undefined ? undefined : performance.now() - this.#behindSince;
  }

  clear(): void {
    this.#jobs = [];
    this.#behindSince = undefined;
    this.shown = this.#next = this.#empty();
  }

  apply(batch: readonly WatchEvent[]): void {
    this.#jobs.push(this.#applying(batch));
    // On a machine too slow for the rate of change, long tasks are better than a queue that grows for ever.
    this.#work((this.lag ?? 0) > MAX_LAG_MS ? batch.length : 0);
  }

  arrange(layout: Layout, sort: string): void {
    const old = this.#next;
    this.#next = new RowIndex(layout, sort, this.#test);
    this.#jobs.unshift(this.#carryingOver(old));
    if (this.shown.byKey.size === 0) this.shown = this.#next;
    this.#work(0);
  }

  setTest(test: RowTest): void {
    this.#test = test;
    for (const index of new Set([this.shown, this.#next])) index.setTest(test);
  }

  #empty(): RowIndex {
    return new RowIndex(layOut([], { wide: false, namespace: false }), "", this.#test);
  }

  *#applying(batch: readonly WatchEvent[]): Generator<void> {
    for (const event of batch) {
      // Every earlier job is done, so the next index now has all that the shown one has.
      this.shown = this.#next;
      if (event.type === "DELETED") yield this.#next.remove(event);
      else yield this.#next.put(event, event.initial ? 0 : Date.now());
    }
  }

  *#carryingOver(old: RowIndex): Generator<void> {
    for (const row of old.byKey.values()) yield this.#next.adopt(row, old);
  }

  #work(leastSteps: number): void {
    const start = performance.now();
    for (let steps = 1; this.#jobs[0]; steps++) {
      if (steps > leastSteps && steps % 32 === 0 && performance.now() - start > SLICE_MS) break;
      if (this.#jobs[0].next().done) this.#jobs.shift();
    }
    if (this.#jobs.length === 0) {
      const wasBehind = this.#behindSince !== undefined;
      this.shown = this.#next;
      this.#behindSince = undefined;
      if (wasBehind) this.#onBacklogCleared();
    } else {
      this.#behindSince ??= start;
      this.#continueSoon();
    }
    if (this.shown === this.#next) this.#onChange();
  }

  #continueSoon(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    soon(() => {
      this.#scheduled = false;
      this.#work(0);
    });
  }
}
