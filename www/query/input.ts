import type { Entry, KubetideError, Watch, WatchStatus } from "../lib/index.js";
import { FOLLOWED, type Followed, type Follower } from "../lib/live/followers.js";
import { asShown } from "../lib/live/status.js";
import { type Index, keyOf, type Slot } from "./slot.js";

interface Change {
  readonly entry: Entry;
  readonly isGone?: boolean;
  readonly isNews?: boolean;
}

export const followedOf = (watch: Watch): Followed => (watch as Watch & { [FOLLOWED]: Followed })[FOLLOWED];

/** One watch of a table: a slot for each of its entries, and the changes that have yet to reach them. */
export class Input {
  /** Why the watch's `ready` was rejected. */
  refusal: KubetideError | undefined;
  /** Whether an entry with a namespace has been seen. */
  isNamespaced: boolean;
  readonly stop: () => void;
  readonly #source: string | undefined;
  readonly #watch: Watch;
  readonly #followed: Followed;
  readonly #ids: Ids;
  /** By namespace and name. */
  readonly #slots = new Map<string | undefined, Map<string, Slot>>();
  /** What the watch held at the start, until it is taken. */
  #first: Entry[];
  /** The last change to each name, so a backlog is never longer than the cluster is large. */
  #waiting = new Map<string, Change>();
  /** The watch as it was when its changes were last taken. */
  #taken: { status: WatchStatus; isReady: boolean } | undefined;

  /** `onNews` is called when changes are due, or there is a new status. */
  constructor(source: string | undefined, watch: Watch, ids: Ids, onNews: () => void) {
    this.#source = source;
    this.#watch = watch;
    this.#followed = followedOf(watch);
    this.#ids = ids;
    // The page has the same array, and may sort it in place.
    this.#first = watch.size > 0 ? watch.entries().slice() : [];
    this.isNamespaced = Boolean(this.#first[0]?.namespace);
    const follower: Follower = {
      changed: ({ before, after }, isFirstState) => {
        const entry = (after ?? before) as Entry;
        this.isNamespaced ||= Boolean(entry.namespace);
        this.#waiting.set(keyOf(entry), { entry, isGone: !after, isNews: !isFirstState });
      },
      batchEnded: onNews,
    };
    this.#followed.followers.add(follower);
    const stopListening = watch.on("status", (status) => {
      // Even if the watch is live again before the next update, the slots lack what it has caught up on.
      if (this.#taken && status.state !== "live") this.#taken.status = status;
      onNews();
    });
    this.stop = () => {
      this.#followed.followers.delete(follower);
      stopListening();
    };
    watch.ready.catch((error: KubetideError) => {
      this.refusal = error;
      onNews();
    });
  }

  get status(): WatchStatus {
    const { status } = this.#watch;
    return asShown(status, this.#taken?.status ?? status);
  }

  get isReady(): boolean {
    return this.#taken?.isReady ?? this.#followed.isReady();
  }

  /** It must not run while changes are being applied. */
  *slots(): Generator<Slot> {
    for (const names of this.#slots.values()) yield* names.values();
  }

  /** Takes all changes so far. The result applies them to the slots and to `indexes`, and yields after each. */
  takeChanges(indexes: ReadonlySet<Index>): Generator<void> {
    const applying = this.#applying(this.#first, this.#waiting, indexes);
    this.#first = [];
    this.#waiting = new Map();
    this.#taken = { status: this.#watch.status, isReady: this.#followed.isReady() };
    return applying;
  }

  *#applying(first: Entry[], changes: Map<string, Change>, indexes: ReadonlySet<Index>): Generator<void> {
    for (const entry of first) yield this.#apply({ entry }, indexes);
    for (const change of changes.values()) yield this.#apply(change, indexes);
  }

  #apply({ entry, isGone, isNews = false }: Change, indexes: ReadonlySet<Index>): void {
    const { namespace, name } = entry;
    const names = this.#slots.get(namespace) ?? new Map<string, Slot>();
    let slot = names.get(name);
    if (!isGone) {
      slot ??= { id: this.#ids.take(), source: this.#source, entry, withSource: undefined };
      slot.entry = entry;
      slot.withSource = undefined;
      this.#slots.set(namespace, names.set(name, slot));
      for (const index of indexes) index.put(slot, isNews);
    } else if (slot) {
      names.delete(name);
      if (names.size === 0) this.#slots.delete(namespace);
      for (const index of indexes) index.remove(slot);
      this.#ids.release(slot.id);
    }
  }
}

/** Gives out small numbers, and takes them back for reuse. */
export class Ids {
  readonly #free: number[] = [];
  #count = 0;

  take(): number {
    return this.#free.pop() ?? this.#count++;
  }

  release(id: number): void {
    this.#free.push(id);
  }
}
