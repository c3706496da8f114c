import type { KubetideError } from "../errors/error.js";
import { FrameTask } from "../live/scheduler.js";
import { callSafely } from "../live/subscribers.js";
import { expect } from "../options/check.js";
import type { Diff } from "../store/diff.js";
import type { CacheEntry } from "../store/entry.js";
import { type EventType, NetChanges, WatchChange } from "./event.js";
import { EventIterator } from "./iterator.js";

export const EVENT_NAMES = ["added", "modified", "deleted", "event", "batch"] as const;
export type EventName = (typeof EVENT_NAMES)[number];

const NAME_OF: Record<EventType, EventName> = { ADDED: "added", MODIFIED: "modified", DELETED: "deleted" };

interface Subscription {
  name: EventName;
  call: (value: never) => void;
  /** The number of its first event. Those before it were in the cache when it was added. */
  firstEvent: number;
  isRemoved?: true;
  /** A `batch` listener's changes so far. */
  net?: NetChanges;
}

/** Gives the entries that a late listener must first hear of. */
export type Replay = (() => readonly CacheEntry[]) | undefined;

/** The events that a watch's listeners have yet to hear. `tellNext` gives out replays, then events, then batches. */
export class EventQueue {
  #all: readonly Subscription[] = [];
  readonly #iterators = new Set<EventIterator>();
  /** Each tells a late listener how things stood when it was added. */
  readonly #replays: (() => void)[] = [];
  #events: WatchChange[] = [];
  /** How many events came before the first of `#events`, and how many of `#events` have been told. */
  #eventsBefore = 0;
  #eventsTold = 0;
  #areBatchesDue = false;
  /** Set when no more events will come. The iterators end, with any error, once they have the last. */
  #end: { error: KubetideError | undefined } | undefined;
  readonly #frame: FrameTask;
  readonly #threw: (error: unknown) => void;

  /** `onFrame` is called once a frame while batches wait, or once in `batchMs`. `threw` gets what a listener throws. */
  constructor(onFrame: () => void, batchMs: number, threw: (error: unknown) => void) {
    this.#frame = new FrameTask(onFrame, batchMs);
    this.#threw = threw;
  }

  get hasEvents(): boolean {
    return this.#events.length > 0;
  }

  add(name: EventName, call: (value: never) => void, replay: Replay): () => void {
    expect(typeof call === "function", "listener", "a function");
    const subscription: Subscription = { name, call, firstEvent: this.#eventsBefore + this.#events.length };
    if (name === "batch") subscription.net = new NetChanges();
    this.#all = [...this.#all, subscription];
    const entries = hears(subscription, "ADDED") ? replay?.() : undefined;
    this.#replays.push(() => {
      for (const entry of entries ?? [])
        this.#tellChange(subscription, new WatchChange("ADDED", entry, undefined, true));
    });
    return () => {
      subscription.isRemoved = true;
      this.#all = this.#all.filter((other) => other !== subscription);
    };
  }

  iterate(replay: Replay): EventIterator {
    const remove = this.add("event", (change: WatchChange) => iterator.push(change), replay);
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

  /** Has `onFrame` called even if no batch waits. */
  requestFrame(): void {
    this.#frame.request();
  }

  /** The batches that wait are told at the next flush. */
  releaseBatches(): void {
    this.#areBatchesDue = true;
  }

  /** After a failure, listeners still hear what is queued. After a stop, which has no error, they hear nothing. */
  end(error: KubetideError | undefined): void {
    this.#end = { error };
    if (error) return;
    this.#frame.cancel();
    for (const subscription of this.#all) subscription.isRemoved = true;
    this.#all = [];
  }

  /** Tells one thing, and gives whether there was one. */
  tellNext(): boolean {
    if (this.#tellReplay() || this.#tellEvent() || this.#tellBatch()) return true;
    if (!this.#end) return false;
    for (const iterator of this.#iterators) iterator.end(this.#end.error);
    this.#iterators.clear();
    return false;
  }

  #queueEvent(type: EventType, entry: CacheEntry, before: CacheEntry | undefined, isInitial: boolean): void {
    if (this.#all.some((subscription) => hears(subscription, type)))
      this.#events.push(new WatchChange(type, entry, before, isInitial));
  }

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

  #tellBatch(): boolean {
    if (!this.#areBatchesDue) return false;
    const subscription = this.#all.find(({ net }) => net?.size);
    if (subscription) this.#call(subscription, subscription.net?.take());
    else this.#areBatchesDue = false;
    return subscription !== undefined;
  }

  #tellChange(subscription: Subscription, change: WatchChange): void {
    if (!subscription.net) this.#call(subscription, change);
    else if (!subscription.isRemoved) {
      subscription.net.add(change);
      this.#frame.request();
    }
  }

  #call({ isRemoved, call }: Subscription, value: unknown): void {
    if (!isRemoved) callSafely(call, value as never, this.#threw);
  }
}

function hears({ name }: Subscription, type: EventType): boolean {
  return name === "event" || name === "batch" || name === NAME_OF[type];
}
