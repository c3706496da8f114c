import { onPageEvent } from "../net/lifecycle.js";
import { reportThrown } from "../tasks.js";
import type { ClusterStatus } from "../types.js";
import type { Feeds } from "./feeds.js";
import { worstStatus } from "./status.js";
import type { WatchHandle } from "./watch.js";

interface Subscription {
  call: (status: ClusterStatus) => void;
  heard?: ClusterStatus;
}

/** One cluster's watches that have not stopped, and their status as a whole. */
export class Watches {
  readonly all = new Set<WatchHandle>();
  readonly #optional = new WeakSet<WatchHandle>();
  isClosed = false;
  #status: ClusterStatus = { state: "live", behind: [] };
  readonly #subscriptions = new Set<Subscription>();
  #isTellingSoon = false;
  #stopObserving: (() => void) | undefined;
  readonly #feeds: Feeds;

  constructor(feeds: Feeds) {
    this.#feeds = feeds;
  }

  /** The same object until it changes. */
  get status(): ClusterStatus {
    const behind = [...this.all].filter(
      (watch) => !this.#optional.has(watch) && !["live", "paused"].includes(watch.status.state),
    );
    const { state, reason, error } = worstStatus(behind.map((watch) => watch.status));
    const status: ClusterStatus = {
      state: this.isClosed ? "stopped" : (state as ClusterStatus["state"]),
      ...(reason && { reason }),
      ...(error && { error }),
      behind,
    };
    if (!isSameStatus(status, this.#status)) this.#status = Object.freeze(status);
    return this.#status;
  }

  add(watch: WatchHandle, isOptional: boolean): void {
    if (isOptional) this.#optional.add(watch);
    this.all.add(watch);
    this.#stopObserving ??= onPageEvent((event) => {
      this.#feeds.onPageEvent(event);
      // A status also depends on the time, so each beat may change it.
      for (const watch of [...this.all]) watch.update();
    });
    this.#tellSoon();
  }

  readonly statusChanged = (watch: WatchHandle): void => {
    if (watch.status.state === "stopped") this.all.delete(watch);
    if (this.all.size === 0) {
      this.#stopObserving?.();
      this.#stopObserving = undefined;
    }
    this.#tellSoon();
  };

  readonly isHeard = (): boolean => this.#subscriptions.size > 0;

  /** The listener first hears the present status, in a microtask. */
  listen(call: Subscription["call"]): () => void {
    const subscription = { call };
    this.#subscriptions.add(subscription);
    this.#tellSoon();
    return () => void this.#subscriptions.delete(subscription);
  }

  close(): void {
    this.isClosed = true;
    for (const watch of [...this.all]) watch.stop();
    this.#tellSoon();
  }

  /** In a microtask, so that many watches that change together give one status, after their own listeners. */
  #tellSoon(): void {
    if (this.#isTellingSoon || this.#subscriptions.size === 0) return;
    this.#isTellingSoon = true;
    void Promise.resolve().then(() => {
      this.#isTellingSoon = false;
      for (const subscription of this.#subscriptions) this.#tell(subscription);
      if (this.isClosed && !this.#isTellingSoon) this.#subscriptions.clear();
    });
  }

  #tell(subscription: Subscription): void {
    const { status } = this;
    if (subscription.heard === status) return;
    subscription.heard = status;
    try {
      subscription.call(status);
    } catch (error) {
      reportThrown(error);
    }
  }
}

function isSameStatus(a: ClusterStatus, b: ClusterStatus): boolean {
  const hasSameWatches =
    a.behind.length === b.behind.length && a.behind.every((watch, i) => watch === b.behind[i]);
  return hasSameWatches && a.state === b.state && a.reason === b.reason && a.error === b.error;
}
