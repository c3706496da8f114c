import type { CacheEntry } from "../store/entry.js";
import type { KubeObject, WatchEvent } from "../types.js";

export type EventType = WatchEvent["type"];

/** One change. Like an entry, it is frozen, and its lazy fields are own and enumerable. */
export class WatchChange implements WatchEvent {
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
    Object.defineProperty(this, "object", WatchChange.#objectField);
    Object.defineProperty(this, "previous", WatchChange.#previousField);
    if (entry.printedAt !== undefined) {
      this.printedAt = entry.printedAt;
      Object.defineProperty(this, "cells", WatchChange.#cellsField);
    }
    Object.freeze(this);
  }

  static entry(change: WatchChange): CacheEntry {
    return change.#entry;
  }

  /** What two changes to one object come to, if anything. */
  static combine(first: WatchChange, second: WatchChange): WatchChange | undefined {
    const before = first.#before;
    if (second.type === "DELETED") return before && new WatchChange("DELETED", second.#entry, before, false);
    if (before === second.#entry) return undefined;
    return new WatchChange(before ? "MODIFIED" : "ADDED", second.#entry, before, first.initial);
  }
}

function lazy(read: (change: WatchChange) => unknown): PropertyDescriptor {
  return {
    enumerable: true,
    get(this: WatchChange) {
      return read(this);
    },
  };
}

/** The net change for each object, so its size follows the objects and not the events. */
export class NetChanges {
  readonly #byObject = new Map<string, WatchChange>();

  get size(): number {
    return this.#byObject.size;
  }

  add(change: WatchChange): void {
    // An aggregated server may give several objects one uid, or none.
    const key = `${change.namespace}/${change.name}/${change.uid}`;
    const earlier = this.#byObject.get(key);
    const net = earlier ? WatchChange.combine(earlier, change) : change;
    if (net) this.#byObject.set(key, net);
    else this.#byObject.delete(key);
  }

  take(): WatchChange[] {
    const changes = [...this.#byObject.values()];
    this.#byObject.clear();
    return changes;
  }
}
