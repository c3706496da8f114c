import type { KubetideError, Watch, WatchStatus } from "../lib/index.js";
import { soon } from "../lib/live/scheduler.js";
import { combinedStatus } from "../lib/live/status.js";
import { Ids, Input } from "./input.js";
import { SlicedWork } from "./sliced-work.js";
import type { Index, Slot } from "./slot.js";

/** A watch, and its name if it is part of a merge. */
export type NamedWatch = readonly [source: string | undefined, watch: Watch];

interface Attachment {
  /** Called after each update. */
  tell(): void;
  /** Gives the index a slot that the table had before it. */
  fill(slot: Slot): void;
}

/**
 * The entries of one watch or one merge, and the indexes of the queries on it.
 *
 * An update fills any new indexes, and then gives all of them the changes that have come since the last. A large
 * one is spread over several tasks. Listeners hear when it has ended, and `catchUp` finishes it for a reader.
 */
export class Table {
  readonly members: readonly NamedWatch[];
  readonly inputs: readonly Input[];
  isStopped = false;
  readonly #attached = new Map<Index, Attachment>();
  /** The attached indexes that have been filled. The next update fills the others, in one pass. */
  readonly #filled = new Set<Index>();
  readonly #work: SlicedWork;
  /** When the next update became due, and when the one in hand did. */
  #dueSince: number | undefined;
  #behindSince: number | undefined;
  #isChanging = false;

  /** `beforeUpdate` may attach indexes, which that update then fills. */
  constructor(members: readonly NamedWatch[], beforeUpdate?: () => void) {
    const ids = new Ids();
    this.members = members;
    this.inputs = members.map(([source, watch]) => new Input(source, watch, ids, () => this.update()));
    this.#work = new SlicedWork(
      () => {
        if (this.#dueSince === undefined || this.isStopped) return undefined;
        beforeUpdate?.();
        [this.#behindSince, this.#dueSince] = [this.#dueSince, undefined];
        return this.#updating([...this.#attached].filter(([index]) => !this.#filled.has(index)));
      },
      () => this.#tell(),
    );
  }

  get status(): WatchStatus {
    const parts = this.inputs.map(({ status }) => status);
    return parts.length === 1 ? (parts[0] as WatchStatus) : combinedStatus(parts);
  }

  /** True once each watch has delivered or been refused. If all were refused, the error of the first. */
  get readiness(): boolean | KubetideError {
    const { inputs } = this;
    if (!inputs.every(({ isReady, refusal }) => isReady || refusal)) return false;
    return inputs.some(({ isReady }) => isReady) || (inputs[0]?.refusal ?? true);
  }

  /** How long work has been waiting, in milliseconds, or `undefined` if none is. */
  get lag(): number | undefined {
    const since = this.#behindSince ?? this.#dueSince;
    return since === undefined ? undefined : performance.now() - since;
  }

  /** Whether this index holds one state of the watches, and not part of one or a mix of two. */
  isWhole(index: Index): boolean {
    return this.#filled.has(index) && !this.#isChanging;
  }

  attach(index: Index, tell: () => void, fill = (slot: Slot) => index.put(slot, false)): void {
    this.#attached.set(index, { tell, fill });
    this.#dueSince ??= performance.now();
    soon(() => this.#work.run());
  }

  /** The table stops with its last index. */
  detach(index: Index): void {
    this.#attached.delete(index);
    this.#filled.delete(index);
    if (this.#attached.size === 0) this.stop();
  }

  /** Begins an update now, or after the one in hand. A small one ends within this call. */
  update(): void {
    this.#dueSince ??= performance.now();
    this.#work.run();
  }

  /** Makes this index whole, without a pause. */
  catchUp(index: Index): void {
    if (this.isStopped || !this.#attached.has(index)) return;
    this.#work.finishJob(false);
    if (!this.#filled.has(index)) this.#work.finishJob(true);
  }

  /** For an index that is read after its end. A first state may be left partial, as the watch's own may. */
  finish(index: Index): void {
    if (this.readiness === true) this.catchUp(index);
  }

  stop(): void {
    if (this.isStopped) return;
    for (const index of this.#attached.keys()) this.finish(index);
    this.isStopped = true;
    for (const input of this.inputs) input.stop();
    this.#work.abandonJob();
    this.#tell();
  }

  *#updating(unfilled: readonly [Index, Attachment][]): Generator<void> {
    for (const input of this.inputs) {
      for (const slot of input.slots()) {
        unfilled = unfilled.filter(([index]) => this.#attached.has(index));
        if (unfilled.length === 0) break;
        for (const [, { fill }] of unfilled) fill(slot);
        yield;
      }
    }
    for (const [index] of unfilled) if (this.#attached.has(index)) this.#filled.add(index);
    this.#isChanging = true;
    for (const applying of this.inputs.map((input) => input.takeChanges(this.#filled))) yield* applying;
    this.#isChanging = false;
    this.#behindSince = undefined;
  }

  #tell(): void {
    for (const [index, { tell }] of this.#attached) if (this.isStopped || this.#filled.has(index)) tell();
  }
}
