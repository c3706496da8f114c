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

  /** Settles the promise if that is due, and tells whether the watch has just become ready. */
  check(views: readonly View[]): boolean {
    const isDelivered = (view: View): boolean => view.content === "synced";
    if (this.isReady || !views.every((view) => isDelivered(view) || this.refusals.has(view))) return false;
    const [refusal] = this.refusals.values();
    this.isReady = views.length === 0 || views.some(isDelivered);
    this.settle?.(this.isReady ? undefined : refusal);
    return this.isReady;
  }
}
