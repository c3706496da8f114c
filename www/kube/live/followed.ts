import { isDenial } from "../../lib/errors/error.js";
import type {
  Cluster,
  Entry,
  KubeObject,
  KubetideError,
  Watch,
  WatchEvent,
  WatchOptions,
  WatchStatus,
} from "../../lib/index.js";
import { servicesOf } from "../../lib/live/services.js";
import { peekObject } from "../../lib/values.js";
import { Item } from "./item.js";

export type Scope = Pick<WatchOptions, "name" | "labelSelector" | "fieldSelector" | "select"> & {
  namespace?: string | undefined;
};

const POLL_MS = 15_000;

/** How a watch stood when its changes were last taken. */
export interface Standing {
  readonly status: WatchStatus;
  /** Its objects are all there, so one that is not does not exist. */
  readonly isRead: boolean;
  /** Present while the kind is left out. */
  readonly refusal: KubetideError | undefined;
}

/** One watch of a tree or of a list of problems. It collects changes until they are taken. */
export class Followed {
  readonly kind: string;
  readonly scope: Scope;
  readonly watch: Watch;
  /** By id. */
  readonly items = new Map<string, Item>();
  taken: Standing;
  /** Why the watch's `ready` was rejected. */
  failure: KubetideError | undefined;
  #batches: (readonly WatchEvent[])[] = [];
  #told: WatchStatus;
  #isReady = false;
  readonly #isDispensable: boolean;

  /** A dispensable kind is left out while it is denied. Its watch goes on trying, and counts in no status. */
  constructor(cluster: Cluster, kind: string, scope: Scope, isDispensable: boolean, onChange: () => void) {
    this.kind = kind;
    this.scope = scope;
    const { settings, excuseDenial } = servicesOf(cluster);
    // For a role that may only list. The watch must stay `live` between two lists.
    this.watch = cluster.watch(kind, { ...scope, pollMs: Math.min(POLL_MS, settings.staleAfterMs / 2) });
    this.#isDispensable = isDispensable;
    this.#told = this.watch.status;
    this.taken = { status: this.#told, isRead: false, refusal: undefined };
    if (isDispensable) excuseDenial(this.watch);
    this.watch.on("batch", (batch) => {
      this.#batches.push(batch);
      onChange();
    });
    this.watch.on("status", (status) => {
      this.#told = status;
      // After a refusal, `ready` has been rejected for good.
      this.#isReady ||= status.state === "live";
      onChange();
    });
    this.watch.ready
      .then(
        () => (this.#isReady = true),
        (error: KubetideError) => (this.failure = error),
      )
      .then(onChange);
  }

  refusalIn({ error }: WatchStatus): KubetideError | undefined {
    return this.#isDispensable && error && isDenial(error) ? error : undefined;
  }

  idOf({ uid, namespace, name }: Entry): string {
    return uid || `${this.kind} ${namespace} ${name}`;
  }

  /** Brings `items` and `taken` up to what listeners have heard, and yields the id of each item that changes. */
  *take(now: number): Generator<string> {
    const [batches, wasRefused, refusal] = [
      this.#batches.splice(0),
      this.taken.refusal,
      this.refusalIn(this.#told),
    ];
    this.taken = { status: this.#told, isRead: this.#isReady && !refusal, refusal };
    if (refusal) return yield* this.clear();
    if (wasRefused) {
      for (const entry of this.watch.entries()) yield this.#put(entry, now);
      return;
    }
    for (const event of batches.flat()) {
      if (event.type !== "DELETED") yield this.#put(event, now);
      else if (this.items.delete(this.idOf(event))) yield this.idOf(event);
    }
  }

  *clear(): Generator<string> {
    for (const id of this.items.keys()) {
      this.items.delete(id);
      yield id;
    }
  }

  #put(entry: Entry, now: number): string {
    const id = this.idOf(entry);
    this.items.set(id, new Item(id, peekObject(entry) as KubeObject, entry, now));
    return id;
  }
}
