import { Collection } from "../cache/collection.js";
import { CacheEntry } from "../cache/entry.js";
import type { EventType } from "../events/event.js";
import { Listeners } from "../events/listeners.js";
import type { Settings } from "../options/connect.js";
import type { Filter, WatchPlan } from "../options/watch.js";
import { reportThrown } from "../tasks.js";
import type { KubeObject, WatchStatus } from "../types.js";

/** The arrays handed out for one sorted order, each made on first use. */
interface Shown {
  source: readonly CacheEntry[];
  entries?: readonly CacheEntry[];
  objects?: readonly KubeObject[];
}

/** What one watch shows: the entries that pass its filter, kept in step with its events. */
export class View {
  readonly listeners: Listeners;
  readonly cache = new Collection();
  filter: Filter | undefined;
  /** Paused or over: nothing changes. */
  frozen = false;
  #shown: Shown = { source: [] };
  readonly #plan: WatchPlan;
  readonly #log: Settings["log"];

  constructor(plan: WatchPlan, settings: Settings, status: WatchStatus) {
    this.#plan = plan;
    this.#log = settings.log;
    this.filter = plan.filter;
    this.listeners = new Listeners(
      status,
      () => this.cache.sorted(),
      (error) =>
        this.#log?.("error", plan.label, `a listener threw: ${error instanceof Error ? error.message : ""}`),
    );
  }

  /** A copy, so that a caller who sorts it in place harms nobody else. */
  entries(): readonly CacheEntry[] {
    const shown = this.#current();
    shown.entries ??= shown.source.slice();
    return shown.entries;
  }

  objects(): readonly KubeObject[] {
    const shown = this.#current();
    shown.objects ??= shown.source.map((entry) => entry.object);
    return shown.objects;
  }

  /** Fills the cache from a snapshot, with no events. */
  restore(entries: readonly CacheEntry[]): void {
    for (const entry of entries) if (this.#passes(entry)) this.cache.set(entry);
  }

  /**
   * Makes one name show `entry`, or nothing, and tells the listeners. It compares with what is
   * shown, so repeating it does nothing. `first` is true during a first state.
   */
  show(first: boolean, namespace: string, name: string, entry?: CacheEntry, last = entry): void {
    this.listeners.catchUp();
    if (this.frozen) return;
    const before = this.cache.get(namespace, name);
    const after = entry && this.#passes(entry) ? entry : undefined;
    if (before === after) return;
    if (before && after && before.uid === after.uid) {
      if (CacheEntry.same(before, after, this.#plan.selection.ignoresVersion)) return;
      this.cache.set(after);
      this.#tell(first, "MODIFIED", after, before);
    } else if (before) {
      this.cache.delete(namespace, name);
      this.#tell(first, "DELETED", last?.uid === before.uid ? last : before, before);
      if (after) this.show(first, namespace, name, after);
    } else if (after) {
      this.cache.set(after);
      this.#tell(first, "ADDED", after, undefined);
    }
  }

  /** Makes one namespace, or all for "", show `source`, by the net change. */
  showAll(first: boolean, scope: string, source: Collection): void {
    for (const { namespace = "", name } of this.cache.values(scope)) {
      if (!source.get(namespace, name)) this.show(first, namespace, name);
    }
    for (const entry of source.values()) this.show(first, entry.namespace ?? "", entry.name, entry);
  }

  #current(): Shown {
    const source = this.cache.sorted();
    if (source !== this.#shown.source) this.#shown = { source };
    return this.#shown;
  }

  #passes(entry: CacheEntry): boolean {
    try {
      return !this.filter || !!this.filter(entry.object as never);
    } catch (error) {
      reportThrown(error);
      this.#log?.("error", this.#plan.label, `the filter threw on ${entry.name}, which is left out`);
      return false;
    }
  }

  #tell(first: boolean, type: EventType, entry: CacheEntry, before: CacheEntry | undefined): void {
    if (first && !this.#plan.initial) return;
    this.#log?.(
      "debug",
      this.#plan.label,
      `${type} ${entry.namespace ? `${entry.namespace}/` : ""}${entry.name}`,
    );
    this.listeners.change(type, entry, before, first && type === "ADDED");
  }
}
