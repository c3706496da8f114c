import type { KubetideError, Watch, WatchStatus, WatchValue } from "../lib/index.js";
import { soon } from "../lib/live/scheduler.js";
import { asShown, combinedStatus } from "../lib/live/status.js";
import { SlicedWork } from "./sliced-work.js";
import { Ids, type Index, Slots } from "./slots.js";

/** A watch, and its name if it is part of a merge. */
export type NamedWatch = readonly [source: string | undefined, watch: Watch];

interface Input {
  readonly watch: Watch;
  readonly slots: Slots;
  /** The last value that the watch gave. */
  latest?: WatchValue;
  /** The value that readers see. */
  shown?: WatchValue | undefined;
  /** Why the watch's `ready` was rejected. */
  refusal?: KubetideError;
}

/**
 * The entries of one watch or one merge, and the indexes of the queries on it.
 *
 * An update takes the indexes from one value of each watch to its latest. A large one is spread over
 * several tasks. Nobody sees it half done: listeners hear when it has ended, and a read finishes it.
 */
export class Table {
  readonly members: readonly NamedWatch[];
  isStopped = false;
  readonly #inputs: readonly Input[];
  readonly #unsubscribers: (() => void)[];
  readonly #listeners = new Map<Index, () => void>();
  /** The attached indexes that have been filled. The next update fills the others, in one pass. */
  readonly #filled = new Set<Index>();
  readonly #work = new SlicedWork(
    () => this.#nextUpdate(),
    () => this.#tell(),
  );
  #isUpdateDue = false;

  constructor(members: readonly NamedWatch[]) {
    const ids = new Ids();
    this.members = members;
    this.#inputs = members.map(([source, watch]) => ({ watch, slots: new Slots(source, ids) }));
    this.#unsubscribers = this.#inputs.map((input) => {
      input.watch.ready.catch((error: KubetideError) => {
        input.refusal = error;
        this.#update();
      });
      return input.watch.subscribe((value) => {
        input.latest = value;
        this.#update();
      });
    });
  }

  get status(): WatchStatus {
    const parts = this.#inputs.map(({ watch: { status }, latest, shown = latest }) =>
      asShown(status, shown?.status ?? status),
    );
    return parts.length === 1 ? (parts[0] as WatchStatus) : combinedStatus(parts);
  }

  /** True once each watch has delivered or been refused. If all were refused, the error of the first. */
  get readiness(): boolean | KubetideError {
    if (!this.#inputs.every((input) => isReady(input) || input.refusal)) return false;
    return this.#inputs.some(isReady) || (this.#inputs[0]?.refusal ?? true);
  }

  /** `listener` is called after each update. */
  attach(index: Index, listener: () => void): void {
    this.#listeners.set(index, listener);
    this.#isUpdateDue = true;
    soon(() => this.#work.run());
  }

  /** The table stops with its last index. */
  detach(index: Index): void {
    // A first state may be left partial, as the watch's own may.
    if (this.readiness === true) this.catchUp(index);
    this.#listeners.delete(index);
    this.#filled.delete(index);
    if (this.#listeners.size === 0) this.stop();
  }

  /** To be called before an index is read. */
  catchUp(index: Index): void {
    if (this.isStopped || !this.#listeners.has(index)) return;
    this.#work.finishJob(false);
    if (!this.#filled.has(index)) this.#work.finishJob(true);
  }

  stop(): void {
    if (this.isStopped) return;
    if (this.readiness === true) for (const index of this.#listeners.keys()) this.catchUp(index);
    this.isStopped = true;
    for (const unsubscribe of this.#unsubscribers) unsubscribe();
    this.#work.abandonJob();
    this.#tell();
  }

  #update(): void {
    this.#isUpdateDue = true;
    if (this.#listeners.size > 0) this.#work.run();
  }

  #nextUpdate(): Generator<void> | undefined {
    if (!this.#isUpdateDue || this.isStopped) return undefined;
    this.#isUpdateDue = false;
    for (const input of this.#inputs) input.shown = input.latest;
    return this.#apply([...this.#listeners.keys()].filter((index) => !this.#filled.has(index)));
  }

  *#apply(unfilled: readonly Index[]): Generator<void> {
    const isAttached = (index: Index): boolean => this.#listeners.has(index);
    for (const { slots } of unfilled.length > 0 ? this.#inputs : []) {
      for (const slot of slots) {
        for (const index of unfilled) if (isAttached(index)) index.put(slot);
        yield;
      }
    }
    for (const index of unfilled.filter(isAttached)) this.#filled.add(index);
    for (const { slots, shown } of this.#inputs) yield* slots.moveTo(shown?.entries ?? [], this.#filled);
  }

  #tell(): void {
    for (const [index, listener] of this.#listeners)
      if (this.isStopped || this.#filled.has(index)) listener();
  }
}

const isReady = ({ latest, shown = latest }: Input): boolean => shown?.ready === true;
