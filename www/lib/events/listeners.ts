import type { KubetideError } from "../error.js";
import type { Diff } from "../store/diff.js";
import type { CacheEntry } from "../store/entry.js";
import { FrameTask, reportThrown } from "../tasks.js";
import type { WatchListeners, WatchStatus } from "../types.js";
import { type EventType, NetChanges, WatchChange } from "./event.js";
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
  /** "value" is for `subscribe`. */
  name: ListenerName | "value";
  call: (value: never) => void;
  /** The number of its first event. Those before it were in the cache when it was added. */
  firstEvent: number;
  isRemoved?: true;
  /** A `batch` listener's changes so far. */
  net?: NetChanges;
  /** The status or the value that it heard last. */
  heard?: unknown;
}

export interface ListenerSource {
  /** What `subscribe` gives: the same object until something changes. */
  value(): unknown;
  /** Whether errors reach the page in some other way, and so need not go to the console. */
  isHeardElsewhere(): boolean;
  listenerThrew(error: unknown): void;
}

/**
 * One watch's listeners. Any of them may throw, or call back into the watch.
 *
 * All that they are to hear is queued, and `flush` gives it out in one order: replays, events, errors,
 * batches, the status, values. So no listener runs inside another, or hears a status before its changes.
 */
export class Listeners {
  #all: readonly Subscription[] = [];
  readonly #iterators = new Set<EventIterator>();
  /** Each tells a late listener how things stood when it was added. */
  readonly #replays: (() => void)[] = [];
  #events: WatchChange[] = [];
  /** How many events came before the first of `#events`, and how many of `#events` have been told. */
  #eventsBefore = 0;
  #eventsTold = 0;
  readonly #errors: KubetideError[] = [];
  #status: WatchStatus;
  #areBatchesDue = false;
  #areValuesDue = false;
  #isFlushing = false;
  #lastPrinted = "";
  readonly #frame = new FrameTask(() => this.flushBatches());
  readonly #source: ListenerSource;

  constructor(status: WatchStatus, source: ListenerSource) {
    this.#status = status;
    this.#source = source;
  }

  /** It first hears of `cached`, or of the status. That waits for a microtask, so it can use its remover. */
  add(
    name: Subscription["name"],
    call: (value: never) => void,
    cached?: () => readonly CacheEntry[],
  ): () => void {
    const subscription: Subscription = { name, call, firstEvent: this.#eventsBefore + this.#events.length };
    if (name === "batch") subscription.net = new NetChanges();
    this.#all = [...this.#all, subscription];
    const [entries, status] = [hears(subscription, "ADDED") ? cached?.() : undefined, this.#status];
    this.#replays.push(() => {
      for (const entry of entries ?? [])
        this.#tellChange(subscription, new WatchChange("ADDED", entry, undefined, true));
      if (name === "status" && this.#status.state !== "stopped") this.#tellIfNew(subscription, status);
    });
    if (name === "value") this.#tellIfNew(subscription, this.#source.value());
    void Promise.resolve().then(() => this.flush());
    return () => {
      subscription.isRemoved = true;
      this.#all = this.#all.filter((other) => other !== subscription);
    };
  }

  iterate(cached?: () => readonly CacheEntry[]): EventIterator {
    const remove = this.add("event", (change: WatchChange) => iterator.push(change), cached);
    const iterator = new EventIterator(() => {
      remove();
      this.#iterators.delete(iterator);
    });
    this.#iterators.add(iterator);
    return iterator;
  }

  /** `isInitial`: the change belongs to a first state. */
  queueChange({ before, after, last }: Diff, isInitial: boolean): void {
    const isUpdate = before && after && before.uid === after.uid;
    if (isUpdate) this.#queueEvent("MODIFIED", after, before, false);
    else if (before) this.#queueEvent("DELETED", last?.uid === before.uid ? last : before, before, false);
    if (after && !isUpdate) this.#queueEvent("ADDED", after, undefined, isInitial);
  }

  /** The cache has changed, whether or not that gave an event. */
  queueValue(): void {
    if (this.#all.some(({ name }) => name === "value")) this.#frame.request();
  }

  queueError(error: KubetideError): void {
    this.#errors.push(error);
  }

  queueStatus(status: WatchStatus): void {
    this.#status = status;
    this.#areValuesDue = true;
    if (status.state === "stopped") this.#keepOnly("status", "value");
    if (status.state === "live") this.#areBatchesDue = true;
  }

  /** Brings the counts and times up to date for a late listener, without calling the others. */
  refreshStatus(status: WatchStatus): void {
    for (const subscription of this.#all)
      if (subscription.heard === this.#status) subscription.heard = status;
    this.#status = status;
  }

  /** As `flush`, and batches do not wait for their frame. */
  flushBatches(): void {
    this.#areBatchesDue = true;
    this.flush();
  }

  /** As `flush`, if an event is waiting. It is called for every object, and most have no listener. */
  flushEvents(): void {
    if (this.#events.length > 0) this.flush();
  }

  /** Inside a listener it does nothing, since the flush that called that listener goes on afterwards. */
  flush(): void {
    if (this.#isFlushing) return;
    this.#isFlushing = true;
    while (
      this.#tellReplay() ||
      this.#tellEvent() ||
      this.#tellError() ||
      this.#tellBatches() ||
      this.#tellStatus() ||
      this.#tellValues()
    );
    this.#isFlushing = false;
    const { state, error } = this.#status;
    if (state !== "failed" && state !== "stopped") return;
    for (const iterator of this.#iterators) iterator.end(state === "failed" ? error : undefined);
    this.#iterators.clear();
    if (state === "stopped") this.#keepOnly();
  }

  #queueEvent(type: EventType, entry: CacheEntry, before: CacheEntry | undefined, isInitial: boolean): void {
    if (this.#all.some((subscription) => hears(subscription, type)))
      this.#events.push(new WatchChange(type, entry, before, isInitial));
  }

  // Each of the next six tells one thing, and gives whether there was one.

  #tellReplay(): boolean {
    const replay = this.#replays.shift();
    replay?.();
    return replay !== undefined;
  }

  #tellEvent(): boolean {
    const change = this.#events[this.#eventsTold];
    if (!change) return false;
    const number = this.#eventsBefore + this.#eventsTold++;
    if (this.#eventsTold === this.#events.length) {
      this.#events = [];
      this.#eventsBefore = number + 1;
      this.#eventsTold = 0;
    }
    for (const subscription of this.#all)
      if (subscription.firstEvent <= number && hears(subscription, change.type))
        this.#tellChange(subscription, change);
    return true;
  }

  #tellError(): boolean {
    const [error, all] = [this.#errors.shift(), this.#all];
    if (!error) return false;
    for (const subscription of all) if (subscription.name === "error") this.#call(subscription, error);
    const isHeard = all.some(({ name }) => name === "error" || name === "status" || name === "value");
    if (!isHeard && !this.#source.isHeardElsewhere() && error.message !== this.#lastPrinted)
      console.error(`kubetide: ${error.message}`);
    this.#lastPrinted = error.message;
    return true;
  }

  #tellBatches(): boolean {
    if (!this.#areBatchesDue) return false;
    const subscription = this.#all.find(({ net }) => net?.size);
    if (subscription) this.#call(subscription, subscription.net?.take());
    else {
      [this.#areBatchesDue, this.#areValuesDue] = [false, true];
      this.#frame.cancel();
    }
    return true;
  }

  /** A listener may change the status. The others then hear only the newer one. */
  #tellStatus(): boolean {
    return this.#all.some(
      (subscription) => subscription.name === "status" && this.#tellIfNew(subscription, this.#status),
    );
  }

  #tellValues(): boolean {
    if (!this.#areValuesDue) return false;
    this.#areValuesDue = false;
    for (const subscription of this.#all)
      if (subscription.name === "value") this.#tellIfNew(subscription, this.#source.value());
    return true;
  }

  #tellIfNew(subscription: Subscription, value: unknown): boolean {
    if (subscription.heard === value) return false;
    subscription.heard = value;
    this.#call(subscription, value);
    return true;
  }

  #tellChange(subscription: Subscription, change: WatchChange): void {
    if (!subscription.net) this.#call(subscription, change);
    else if (!subscription.isRemoved) {
      subscription.net.add(change);
      this.#frame.request();
    }
  }

  #call({ isRemoved, call }: Subscription, value: unknown): void {
    try {
      if (!isRemoved) call(value as never);
    } catch (error) {
      reportThrown(error);
      this.#source.listenerThrew(error);
    }
  }

  #keepOnly(...names: Subscription["name"][]): void {
    this.#frame.cancel();
    for (const subscription of this.#all)
      if (!names.includes(subscription.name)) subscription.isRemoved = true;
    this.#all = this.#all.filter(({ isRemoved }) => !isRemoved);
  }
}

function hears({ name }: Subscription, type: EventType): boolean {
  return name === "event" || name === "batch" || name === NAME_OF[type];
}
