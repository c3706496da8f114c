/** Where a cluster and its live things get the time. */
export interface Clock {
  /** In epoch milliseconds. */
  now(): number;
  /** Calls `run` after `ms`. Returns the function that cancels this. */
  after(ms: number, run: () => void): () => void;
}

/** `setTimeout` runs at once if it is given more than this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, run) {
    const timer = setTimeout(run, Math.min(ms, LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
};
