import type { KubetideError } from "../error.js";
import type { View } from "./view.js";

/** Whether a watch has had its first full state: each namespace has delivered one, or been refused. */
export class Readiness {
  readonly promise: Promise<void>;
  /** Unlike the promise, this can still become true after a refusal. */
  isReady = false;
  /** Present until the promise has settled. With an error, it rejects. */
  settle: ((error?: KubetideError) => void) | undefined;
  readonly refusals = new Map<View, KubetideError>();

  constructor() {
    this.promise = new Promise((resolve, reject) => {
      this.settle = (error) => {
        this.settle = undefined;
        if (error) reject(error);
        else resolve();
      };
    });
    // A caller need not await it.
    this.promise.catch(() => {});
  }

  /** Whether what `view` has reached could make `check` do something. */
  isDue(view: View): boolean {
    return !this.isReady && (isDelivered(view) || this.refusals.has(view));
  }

  /** Settles the promise if that is due, and tells whether the watch has just become ready. */
  check(views: readonly View[]): boolean {
    if (this.isReady || !views.every((view) => this.isDue(view))) return false;
    const [refusal] = this.refusals.values();
    this.isReady = views.length === 0 || views.some(isDelivered);
    this.settle?.(this.isReady ? undefined : refusal);
    return this.isReady;
  }
}

function isDelivered(view: View): boolean {
  return view.content === "synced";
}
