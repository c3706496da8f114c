import type { CacheEntry } from "../cache/entry.js";
import type { KubeObject, WatchEvent } from "../types.js";

export type EventType = WatchEvent["type"];

/** One change. Like an entry, it is frozen, and its lazy fields are own and enumerable. */
export class Change implements WatchEvent {
  readonly type: EventType;
  readonly initial: boolean;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly uid: string;
  readonly resourceVersion: string;
  declare readonly object: KubeObject;
  declare readonly previous: KubeObject | undefined;
  declare readonly cells?: readonly unknown[];
  declare readonly printedAt?: number;
  readonly #entry: CacheEntry;
  readonly #before: CacheEntry | undefined;

  static readonly #objectField = lazy((change) => change.#entry.object);
  static readonly #previousField = lazy((change) => change.#before?.object);
  static readonly #cellsField = lazy((change) => change.#entry.cells);

  constructor(type: EventType, entry: CacheEntry, before: CacheEntry | undefined, initial: boolean) {
    this.type = type;
    this.initial = initial;
    this.name = entry.name;
    this.namespace = entry.namespace;
    this.uid = entry.uid;
    this.resourceVersion = entry.resourceVersion;
    this.#entry = entry;
    this.#before = before;
    Object.defineProperty(this, "object", Change.#objectField);
    Object.defineProperty(this, "previous", Change.#previousField);
    if (entry.printedAt !== undefined) {
      this.printedAt = entry.printedAt;
      Object.defineProperty(this, "cells", Change.#cellsField);
    }
    Object.freeze(this);
  }

  /** What two changes to one object come to, if anything. */
  static combine(first: Change, second: Change): Change | undefined {
    const before = first.#before;
    if (second.type === "DELETED") return before && new Change("DELETED", second.#entry, before, false);
    if (before === second.#entry) return undefined;
    return new Change(before ? "MODIFIED" : "ADDED", second.#entry, before, first.initial);
  }
}

function lazy(read: (change: Change) => unknown): PropertyDescriptor {
  return {
    enumerable: true,
    get(this: Change) {
      return read(this);
    },
  };
}

/** The net change for each uid, so its size follows the objects and not the events. */
export class NetChanges {
  readonly #byUid = new Map<string, Change>();

  get size(): number {
    return this.#byUid.size;
  }

  add(change: Change): void {
    const key = change.uid || `${change.namespace}/${change.name}`;
    const earlier = this.#byUid.get(key);
    const net = earlier ? Change.combine(earlier, change) : change;
    if (net) this.#byUid.set(key, net);
    else this.#byUid.delete(key);
  }

  take(): Change[] {
    const changes = [...this.#byUid.values()];
    this.#byUid.clear();
    return changes;
  }
}
