import type { Entry, WatchEvent } from "../lib/index.js";
import { systemClock } from "../lib/live/clock.js";
import { withinTimeBudget } from "../lib/live/scheduler.js";
import { type Layout, layOut } from "./fields.js";
import { keyOf, RowIndex, type RowTest, rowTest } from "./row-index.js";
import type { Scale } from "./scales.js";

/** How many steps are taken between two looks at the clock. */
const STRIDE = 32;
/** The scale is checked once this many rows are in, so that a long list is seldom sorted twice. */
const SAMPLE_ROWS = 100;
/** Rows that lag the watch by more than this are not live. */
export const MAX_LAG_MS = 1000;

export interface RowHooks {
  changed(): void;
  backlogCleared(): void;
  /** This object's row has gone. `byEvent` is false if it was only missing from a new watch. */
  removed(entry: Entry, byEvent: boolean): void;
}

/** Feeds changes to a `RowIndex` within the time budget, and builds the next index behind the one on screen. */
export class Rows {
  /** The index to draw. It stands still while another order or layout is being built. */
  shown: RowIndex;
  #next: RowIndex;
  #test = rowTest("", false);
  /** Work to do, in order. Each step of a job puts one row into `#next`, or takes one out. */
  #jobs: Iterator<void>[] = [];
  #behindSince: number | undefined;
  #isWorking = false;
  /** By row: each cancels the timer for a verdict that changes with time. */
  readonly #expiries = new Map<string, () => void>();
  readonly #hooks: RowHooks;

  constructor(hooks: RowHooks) {
    this.#hooks = hooks;
    this.shown = this.#next = this.#empty();
  }

  /** How long changes have been waiting, in milliseconds, or `undefined` if none is. */
  get lag(): number | undefined {
    return this.#behindSince === undefined ? undefined : performance.now() - this.#behindSince;
  }

  clear(): void {
    for (const cancel of this.#expiries.values()) cancel();
    this.#expiries.clear();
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
    this.#startIndex(layout, sort, old.sort === sort ? old.scale : undefined);
    this.#work(0);
  }

  /** Removes every row whose key is not among these. */
  keepOnly(keys: ReadonlySet<string>): void {
    this.#jobs.push(this.#sweeping(keys));
    this.#work(0);
  }

  setTest(test: RowTest): void {
    this.#test = test;
    for (const index of new Set([this.shown, this.#next])) index.setTest(test);
  }

  #empty(): RowIndex {
    return new RowIndex(layOut([], { wide: false, namespace: false }), "", this.#test);
  }

  #startIndex(layout: Layout, sort: string, scale?: Scale): void {
    const old = this.#next;
    this.#next = new RowIndex(layout, sort, this.#test, scale);
    this.#jobs.unshift(this.#carryingOver(old));
    if (this.shown.byKey.size === 0) this.shown = this.#next;
  }

  #rescale(): void {
    const { layout, sort, betterScale } = this.#next;
    if (betterScale) this.#startIndex(layout, sort, betterScale);
  }

  *#applying(batch: readonly WatchEvent[]): Generator<void> {
    for (const event of batch) {
      // Every earlier job is done, so the next index now has all that the shown one has.
      this.shown = this.#next;
      if (event.type !== "DELETED") {
        const old = this.#next.put(event, event.initial ? 0 : Date.now());
        if (old && old.entry.uid !== event.uid) this.#hooks.removed(old.entry, true);
      } else if (this.#next.remove(event)) this.#hooks.removed(event, true);
      this.#awaitExpiry(keyOf(event));
      yield;
    }
  }

  #awaitExpiry(key: string): void {
    this.#expiries.get(key)?.();
    this.#expiries.delete(key);
    const row = this.#next.byKey.get(key);
    const time = row?.health === "failing" && this.#next.layout.judge.expiresAt?.(row.entry);
    if (!time) return;
    const expire = (): void => {
      this.#jobs.push(this.#judgingAgain(key));
      this.#work(0);
    };
    this.#expiries.set(key, systemClock.after(time - Date.now(), expire));
  }

  *#judgingAgain(key: string): Generator<void> {
    const row = this.#next.byKey.get(key);
    if (row) this.#next.put(row.entry, Date.now());
    yield this.#awaitExpiry(key);
  }

  *#sweeping(keys: ReadonlySet<string>): Generator<void> {
    for (const { key, entry } of [...this.#next.byKey.values()]) {
      if (!keys.has(key) && this.#next.remove(entry)) this.#hooks.removed(entry, false);
      yield;
    }
  }

  *#carryingOver(old: RowIndex): Generator<void> {
    for (const row of old.byKey.values()) yield this.#next.adopt(row, old);
  }

  /** Takes a stride now, or `leastSteps` if that is more, and the rest as the time budget allows. */
  #work(leastSteps: number): void {
    if (!this.#stride(Math.max(STRIDE, leastSteps)) || this.#isWorking) return;
    this.#isWorking = true;
    void withinTimeBudget(() => {
      this.#isWorking = this.#stride(STRIDE);
      return this.#isWorking;
    });
  }

  /** Tells whether there is more to do. */
  #stride(most: number): boolean {
    for (let steps = 0; steps < most && this.#jobs[0]; steps++) {
      const size = this.#next.byKey.size;
      const { done } = this.#jobs[0].next();
      if (done) this.#jobs.shift();
      if (done || (size < SAMPLE_ROWS && this.#next.byKey.size === SAMPLE_ROWS)) this.#rescale();
    }
    if (this.#jobs.length === 0) {
      const wasBehind = this.#behindSince !== undefined;
      this.shown = this.#next;
      this.#behindSince = undefined;
      if (wasBehind) this.#hooks.backlogCleared();
    } else this.#behindSince ??= performance.now();
    if (this.shown === this.#next) this.#hooks.changed();
    return this.#jobs.length > 0;
  }
}
