import type { Cluster, Entry, KubetideError, WatchOptions, WatchStatus } from "../../lib/index.js";
import { groupBy } from "../../query/index.js";
import { whenAllowed } from "./allowed.js";

export type Scope = Pick<WatchOptions, "name" | "labelSelector" | "fieldSelector"> & {
  namespace?: string | undefined;
};

/** Errors that mean "not this kind", where others mean "not now". */
const REFUSALS: readonly string[] = ["forbidden", "not-found", "invalid"];

/** One watch of a tree. */
export interface Followed {
  readonly isLoaded: boolean;
  /** Present while the kind is left out. */
  readonly refusal?: KubetideError;
  /** Absent while the kind is left out. */
  readonly status?: WatchStatus;
  entries(): readonly Entry[];
  ownedBy(uid: string): readonly Entry[];
  stop(): void;
}

/** `onChange` gets nothing after a change, and the error after a refusal. */
export function follow(
  cluster: Cluster,
  kind: string,
  scope: Scope,
  onChange: (refusal?: KubetideError) => void,
): Followed & { ready: Promise<void>; status: WatchStatus } {
  const watch = cluster.watch(kind, scope);
  const byOwner = groupBy(watch, "metadata.ownerReferences.uid");
  let isLoaded = false;
  byOwner.subscribe(({ ready }) => {
    isLoaded = ready;
    onChange();
  });
  watch.on("status", ({ error }) => onChange(error && REFUSALS.includes(error.code) ? error : undefined));
  return {
    ready: watch.ready,
    get isLoaded() {
      return isLoaded;
    },
    get status() {
      return byOwner.status;
    },
    entries: () => watch.entries(),
    ownedBy: byOwner.get,
    stop() {
      byOwner.stop();
      watch.stop();
    },
  };
}

/** The watches that a tree needs besides its root's. Equal ones in other trees share their connections. */
export class Watches {
  readonly #cluster: Cluster;
  readonly #onChange: () => void;
  readonly #byKey = new Map<string, Followed>();
  readonly #needed = new Set<string>();

  constructor(cluster: Cluster, onChange: () => void) {
    this.#cluster = cluster;
    this.#onChange = onChange;
  }

  get all(): Followed[] {
    return [...this.#byKey.values()];
  }

  /** Gives nothing if the object that names this kind or selector is malformed. */
  need(kind: string, scope: Scope): Followed | undefined {
    const { namespace, name, labelSelector, fieldSelector } = scope;
    const key = JSON.stringify([kind, namespace, name, labelSelector || "", fieldSelector]);
    this.#needed.add(key);
    try {
      if (!this.#byKey.has(key)) this.#start(key, kind, scope);
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
    }
    return this.#byKey.get(key);
  }

  /** Stops those that were not needed since the last call. */
  stopUnneeded(): void {
    for (const [key, followed] of this.#byKey) {
      if (this.#needed.has(key)) continue;
      this.#byKey.delete(key);
      followed.stop();
    }
    this.#needed.clear();
  }

  /** A refused watch is stopped, so that it does not count in the cluster's status. */
  #start(key: string, kind: string, scope: Scope): void {
    const followed = follow(this.#cluster, kind, scope, (refusal) => {
      if (refusal) {
        followed.stop();
        const startAgain = (): void => {
          this.#byKey.delete(key);
          this.#onChange();
        };
        const stop =
          refusal.code === "invalid" ? () => {} : whenAllowed(this.#cluster, kind, scope, startAgain);
        this.#byKey.set(key, { isLoaded: true, refusal, entries: () => [], ownedBy: () => [], stop });
      }
      this.#onChange();
    });
    this.#byKey.set(key, followed);
  }
}
