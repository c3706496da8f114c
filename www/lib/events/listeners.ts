import type { CacheEntry } from "../cache/entry.js";
import type { KubetideError } from "../error.js";
import { nextFrame, reportThrown } from "../tasks.js";
import type { WatchListeners, WatchStatus } from "../types.js";
import { Change, type EventType, NetChanges } from "./event.js";
import { EventIterator } from "./iterator.js";

export type ListenerName = keyof WatchListeners;
export const LISTENER_NAMES: readonly ListenerName[] = [
  "added",
  "modified",
  "deleted",
  "event",
  "batch",
  "status",
  "error",
];

const NAME_OF: Record<EventType, ListenerName> = { ADDED: "added", MODIFIED: "modified", DELETED: "deleted" };

interface Subscription {
  name: ListenerName;
  call: (value: never) => void;
  removed?: true;
  /** A `batch` listener's changes so far. */
  net?: NetChanges;
  /** What a `status` listener heard last. */
  heard?: WatchStatus;
}

/** Watches with a batch waiting for its frame. */
const waiting = new Set<Listeners>();

export function flushAllBatches(): void {
  for (const listeners of [...waiting]) listeners.flushBatches();
}

/** One watch's listeners. Any of them may throw, or call back into the watch. */
export class Listeners {
  /** A listener is running, so a change made now would reach the others out of order. */
  busy = false;
  #all: readonly Subscription[] = [];
  /** Those that have yet to hear what is cached. */
  #late: Subscription[] = [];
  readonly #iterators = new Set<EventIterator>();
  #status: WatchStatus;
  #cancelFrame: (() => void) | undefined;
  #lastPrinted = "";
  readonly #cached: () => readonly CacheEntry[];
  readonly #onThrow: (error: unknown) => void;

  constructor(status: WatchStatus, cached: () => readonly CacheEntry[], onThrow: (error: unknown) => void) {
    this.#status = status;
    this.#cached = cached;
    this.#onThrow = onThrow;
  }

  /** The replay waits for a microtask, so that the listener can already use its remover. */
  add(name: ListenerName, call: (value: never) => void, replay: boolean): () => void {
    const subscription: Subscription =
      name === "batch" ? { name, call, net: new NetChanges() } : { name, call };
    this.#all = [...this.#all, subscription];
    if (replay || name === "status") {
      this.#late.push(subscription);
      void Promise.resolve().then(() => this.catchUp());
    }
    return () => {
      subscription.removed = true;
      this.#all = this.#all.filter((other) => other !== subscription);
    };
  }

  iterate(replay: boolean): EventIterator {
    const remove = this.add("event", (change: Change) => iterator.push(change), replay);
    const iterator = new EventIterator(() => {
      remove();
      this.#iterators.delete(iterator);
    });
    this.#iterators.add(iterator);
    this.#endIteratorsIfOver();
    return iterator;
  }

  /** To be called before the cache changes: late listeners hear of it as it is now. */
  catchUp(): void {
    for (let late = this.#late.shift(); late; late = this.#late.shift()) {
      if (late.name === "status") this.#tellStatus(late);
      else if (late.net || late.name === "event" || late.name === "added") {
        for (const entry of this.#cached())
          this.#tellChange(late, new Change("ADDED", entry, undefined, true));
      }
    }
  }

  change(type: EventType, entry: CacheEntry, before: CacheEntry | undefined, initial: boolean): void {
    let change: Change | undefined;
    for (const subscription of this.#all) {
      if (subscription.net || subscription.name === "event" || subscription.name === NAME_OF[type]) {
        change ??= new Change(type, entry, before, initial);
        this.#tellChange(subscription, change);
      }
    }
  }

  status(status: WatchStatus): void {
    if (status.state === "stopped") this.#dropAllBut("status");
    this.#status = status;
    for (const subscription of this.#all) if (subscription.name === "status") this.#tellStatus(subscription);
    this.#endIteratorsIfOver();
    if (status.state === "stopped") this.#dropAllBut();
  }

  /** Brings the counts and times up to date for a late listener, without calling the others. */
  refresh(status: WatchStatus): void {
    for (const subscription of this.#all)
      if (subscription.heard === this.#status) subscription.heard = status;
    this.#status = status;
  }

  error(error: KubetideError): void {
    const all = this.#all;
    for (const subscription of all) if (subscription.name === "error") this.#call(subscription, error);
    if (all.some(({ name }) => name === "error" || name === "status") || error.message === this.#lastPrinted)
      return;
    this.#lastPrinted = error.message;
    console.error(`kubetide: ${error.message}`);
  }

  flushBatches(): void {
    this.#cancelFlush();
    for (const subscription of this.#all) {
      if (subscription.net?.size) this.#call(subscription, subscription.net.take());
    }
  }

  #tellChange(subscription: Subscription, change: Change): void {
    if (!subscription.net) this.#call(subscription, change);
    if (!subscription.net || subscription.removed) return;
    subscription.net.add(change);
    waiting.add(this);
    this.#cancelFrame ??= nextFrame(() => this.flushBatches());
  }

  /** A listener may change the status. The others then hear only the newer one. */
  #tellStatus(subscription: Subscription): void {
    if (subscription.heard === this.#status) return;
    subscription.heard = this.#status;
    this.#call(subscription, this.#status);
  }

  #call({ removed, call }: Subscription, value: unknown): void {
    if (removed) return;
    const wasBusy = this.busy;
    this.busy = true;
    try {
      call(value as never);
    } catch (error) {
      reportThrown(error);
      this.#onThrow(error);
    }
    this.busy = wasBusy;
  }

  #endIteratorsIfOver(): void {
    const { state, error } = this.#status;
    if (state !== "failed" && state !== "stopped") return;
    for (const iterator of this.#iterators) iterator.end(state === "failed" ? error : undefined);
  }

  #dropAllBut(kept?: ListenerName): void {
    this.#cancelFlush();
    for (const subscription of this.#all) if (subscription.name !== kept) subscription.removed = true;
    this.#all = this.#all.filter(({ removed }) => !removed);
  }

  #cancelFlush(): void {
    this.#cancelFrame?.();
    this.#cancelFrame = undefined;
    waiting.delete(this);
  }
}
