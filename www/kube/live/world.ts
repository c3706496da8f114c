import { BUILTIN } from "../../lib/discovery/builtin.js";
import { findKind } from "../../lib/discovery/names.js";
import type { Cluster } from "../../lib/index.js";
import type { Clock } from "../../lib/live/clock.js";
import { soon } from "../../lib/live/scheduler.js";
import { servicesOf } from "../../lib/live/services.js";
import { SlicedWork } from "../../query/sliced-work.js";
import { Followed, type Scope } from "./followed.js";
import type { Item } from "./item.js";
import { Agenda, Index } from "./reactions.js";

/**
 * How long a watch is kept: `while-read` by some reaction, or to the end. A `required` one is kept to the end,
 * and is not left out when it is denied.
 */
export type Tenure = "while-read" | "lasting" | "required";

/** The objects of several watches in one index, and the reactions that read them. */
export class World {
  readonly agenda = new Agenda();
  readonly objects = new Index<Item>(this.agenda);
  readonly clock: Clock;
  /** Called when an object has come, with true, or gone. */
  onPresence = (_id: string, _isThere: boolean): void => {};
  /** Called when every change so far has had its effects. */
  onSettled = (): void => {};
  readonly #cluster: Cluster;
  readonly #followed = new Map<string, Followed>();
  /** The same watches, for reactions to depend on. */
  readonly #watches = new Index<Followed>(this.agenda);
  readonly #lasting = new Set<Followed>();
  /** Where watches overlap, an object is taken from the first that had it, so that it never goes back in time. */
  readonly #sources = new Map<string, Followed>();
  readonly #work = new SlicedWork(
    () => this.#nextUpdate(),
    () => this.#isStopped || this.onSettled(),
  );
  #isUpdateDue = false;
  #isStopped = false;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.clock = servicesOf(cluster).clock;
  }

  get followed(): Followed[] {
    return [...this.#followed.values()];
  }

  /**
   * Watches a kind, if that is not being done. The running reaction wakes when the kind has loaded or is refused.
   * Gives nothing if the object that names this kind or selector is malformed.
   */
  need(kind: string, scope: Scope, tenure: Tenure = "while-read"): Followed | undefined {
    const { name, labelSelector, fieldSelector } = scope;
    const namespace = findKind(kind, BUILTIN)?.namespaced === false ? undefined : scope.namespace;
    const key = JSON.stringify([kind, namespace, name, labelSelector || "", fieldSelector]);
    if (!this.#followed.has(key)) {
      try {
        const followed = new Followed(
          this.#cluster,
          kind,
          { ...scope, namespace },
          tenure !== "required",
          this.updateSoon,
        );
        this.#followed.set(key, followed);
        this.#watches.set(key, [key], followed);
      } catch (error) {
        if (tenure === "required" || !(error instanceof TypeError)) throw error;
      }
    }
    const followed = this.#watches.first(key);
    if (followed && tenure !== "while-read") this.#lasting.add(followed);
    return followed;
  }

  /** Watches that change together give one update. */
  readonly updateSoon = (): void => {
    if (!this.#isUpdateDue) soon(() => this.#work.run());
    this.#isUpdateDue = true;
  };

  /** Runs the reactions that are due, without a pause. */
  settleNow(): void {
    Array.from(this.agenda.settle());
  }

  stop(): void {
    this.#isStopped = true;
    this.#work.abandonJob();
    for (const { watch } of this.#followed.values()) watch.stop();
  }

  #nextUpdate(): Generator<void> | undefined {
    if (!this.#isUpdateDue || this.#isStopped) return undefined;
    this.#isUpdateDue = false;
    return this.#update();
  }

  *#update(): Generator<void> {
    for (const [key, followed] of this.#followed) {
      const before = followed.taken;
      for (const id of followed.take(this.clock.now())) yield this.#file(id, followed);
      const { isRead, refusal } = followed.taken;
      const isNews = isRead !== before.isRead || refusal?.message !== before.refusal?.message;
      // Whoever watches one name must hear when another object takes it.
      if (isNews || followed.scope.name) this.#watches.touch(key);
    }
    yield* this.agenda.settle();
    for (const [key, followed] of this.#followed) {
      if (this.#lasting.has(followed) || this.#watches.hasReaders(key)) continue;
      this.#followed.delete(key);
      this.#watches.delete(key);
      followed.watch.stop();
      for (const id of followed.clear()) yield this.#file(id, followed);
    }
    yield* this.agenda.settle();
  }

  #file(id: string, changed: Followed): void {
    if ((this.#sources.get(id) ?? changed) !== changed) return;
    const source = changed.items.has(id) ? changed : this.followed.find(({ items }) => items.has(id));
    const item = source?.items.get(id);
    const wasThere = this.#sources.has(id);
    if (source && item) {
      this.#sources.set(id, source);
      this.objects.set(id, item.keys, item);
    } else {
      this.#sources.delete(id);
      this.objects.delete(id);
    }
    if (wasThere !== Boolean(item)) this.onPresence(id, !wasThere);
  }
}
