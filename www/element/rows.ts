import type { Entry, WatchEvent } from "../lib/index.js";
import { type Layout, layOut } from "./fields.js";
import { RowIndex, type RowTest } from "./row-index.js";

/** How long one task may index rows before the page gets its turn. */
const SLICE_MS = 6;

type Change = Entry & Partial<Pick<WatchEvent, "type" | "initial">>;

let channel: MessageChannel | undefined;
const waiting: (() => void)[] = [];

/** Runs in a task of its own. Timers would crawl in a hidden tab, and the queue would grow. */
function soon(task: () => void): void {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => waiting.shift()?.();
  }
  waiting.push(task);
  channel.port2.postMessage(0);
}

function* asOldNews(index: RowIndex): Generator<[Change, boolean]> {
  for (const row of index.byKey.values()) yield [row.entry, false];
}

function* asNews(batch: readonly WatchEvent[]): Generator<[Change, boolean]> {
  for (const event of batch) yield [event, !event.initial];
}

/** Feeds changes to a `RowIndex` in short tasks, and builds the next index behind the one on screen. */
export class Rows {
  /** The index to draw. It stands still while another order or layout is being built. */
  shown: RowIndex;
  #next: RowIndex;
  #test: RowTest = () => true;
  #queue: Iterator<[Change, boolean]>[] = [];
  #behindSince: number | undefined;
  #scheduled = false;
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    this.shown = this.#next = this.#empty();
  }

  /** How long changes have been waiting, in milliseconds, or `undefined` if none is. */
  get lag(): number | undefined {
    return this.#behindSince === undefined ? undefined : performance.now() - this.#behindSince;
  }

  clear(): void {
    this.#queue = [];
    this.#behindSince = undefined;
    this.shown = this.#next = this.#empty();
  }

  apply(batch: readonly WatchEvent[]): void {
    this.#queue.push(asNews(batch));
    this.#work();
  }

  arrange(layout: Layout, sort: string): void {
    this.#queue.unshift(asOldNews(this.#next));
    this.#next = new RowIndex(layout, sort, this.#test);
    if (this.shown.byKey.size === 0) this.shown = this.#next;
    this.#work();
  }

  setTest(test: RowTest): void {
    this.#test = test;
    for (const index of new Set([this.shown, this.#next])) index.setTest(test);
  }

  #empty(): RowIndex {
    return new RowIndex(layOut([], { wide: false, namespace: false }), "", this.#test);
  }

  #work(): void {
    const start = performance.now();
    const now = Date.now();
    for (let count = 1; this.#queue[0] && (count % 32 || performance.now() - start < SLICE_MS); count++) {
      const step = this.#queue[0].next();
      if (step.done) this.#queue.shift();
      else if (step.value[0].type === "DELETED") this.#next.remove(step.value[0]);
      else this.#next.put(step.value[0], step.value[1] ? now : 0);
    }
    if (this.#queue.length === 0) {
      this.shown = this.#next;
      this.#behindSince = undefined;
    } else {
      this.#behindSince ??= start;
      this.#continueSoon();
    }
    this.#onChange();
  }

  #continueSoon(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    soon(() => {
      this.#scheduled = false;
      this.#work();
    });
  }
}
