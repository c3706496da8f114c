import { isDenial } from "../../lib/errors/error.js";
import type { Cluster, Entry, KubetideError, Watch, WatchOptions, WatchStatus } from "../../lib/index.js";
import { servicesOf } from "../../lib/live/services.js";
import { type Groups, groupBy, type Live } from "../../query/index.js";

export type Scope = Pick<WatchOptions, "name" | "labelSelector" | "fieldSelector"> & {
  namespace?: string | undefined;
};

/** One watch of a tree, with its objects grouped by owner. */
export class Followed {
  readonly watch: Watch;
  #isReady = false;
  readonly #byOwner: Live<Groups>;
  readonly #isDispensable: boolean;

  /** A dispensable kind is left out while it is denied. Its watch goes on trying, and counts in no status. */
  constructor(cluster: Cluster, kind: string, scope: Scope, isDispensable: boolean, onChange: () => void) {
    this.watch = cluster.watch(kind, scope);
    this.#isDispensable = isDispensable;
    if (isDispensable) servicesOf(cluster).excuseDenial(this.watch);
    this.#byOwner = groupBy(this.watch, "metadata.ownerReferences.uid");
    this.#byOwner.subscribe(({ ready }) => {
      this.#isReady = ready;
      onChange();
    });
  }

  /** Present while the kind is left out. */
  get refusal(): KubetideError | undefined {
    const { error } = this.watch.status;
    return this.#isDispensable && error && isDenial(error) ? error : undefined;
  }

  get isLoaded(): boolean {
    return this.#isReady || this.refusal !== undefined;
  }

  /** Absent while the kind is left out. */
  get status(): WatchStatus | undefined {
    return this.refusal ? undefined : this.#byOwner.status;
  }

  entries(): readonly Entry[] {
    return this.refusal ? [] : this.watch.entries();
  }

  ownedBy(uid: string): readonly Entry[] {
    return this.refusal ? [] : this.#byOwner.get(uid);
  }

  stop(): void {
    this.#byOwner.stop();
    this.watch.stop();
  }
}

/** The watches that a tree needs besides its root's. Equal ones in other trees share their connections. */
export class FollowedKinds {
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
      if (!this.#byKey.has(key))
        this.#byKey.set(key, new Followed(this.#cluster, kind, scope, true, this.#onChange));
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
}
