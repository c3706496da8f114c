// Every wait of a log: between polls, after a failure, and when rounds end too quickly.
import { Problem } from "./problem.js";

const POLL_MS = 2000;
const FIRST_BACKOFF_MS = 250;
const REFUSAL_BACKOFF_MS = 3000;
/** After this many rounds in a row that ended within `QUICK_MS`, each waits as a poll does. */
const MOST_QUICK_ROUNDS = 10;
const QUICK_MS = 200;

export class Pacer {
  readonly #ended: AbortSignal;
  readonly #pollMs: number;
  readonly #longestMs: number;
  /** When each kind of long request may next be tried, in epoch milliseconds. */
  readonly #allowedAt = { follow: 0, watch: 0 };
  #quickRounds = 0;
  #skip: (() => void) | undefined;

  constructor(staleAfterMs: number, ended: AbortSignal) {
    this.#ended = ended;
    this.#pollMs = Math.min(POLL_MS, staleAfterMs / 4);
    this.#longestMs = staleAfterMs / 2;
  }

  /** Runs a round. A proxy that ends each request at once must not cause a flood of them. */
  async pace(round: () => Promise<void>): Promise<void> {
    if (this.#quickRounds >= MOST_QUICK_ROUNDS) await this.poll();
    const began = Date.now();
    try {
      await round();
    } finally {
      this.#quickRounds = Date.now() - began < QUICK_MS ? this.#quickRounds + 1 : 0;
    }
  }

  noteProgress(): void {
    this.#quickRounds = 0;
  }

  poll(): Promise<void> {
    return this.#sleep(this.#pollMs, false);
  }

  /**
   * Waits for news by a long request. If that is refused, by the connection budget or the server, polls
   * take its place for a while. Only a broken connection is an error here: a poll reports any other.
   */
  async holdOrPoll(kind: "follow" | "watch", hold: () => Promise<void>): Promise<void> {
    const waitMs = this.#allowedAt[kind] - Date.now();
    // A longer wait than was set means that the clock was set back.
    if (waitMs > 0 && waitMs <= this.#longestMs) return this.poll();
    try {
      await hold();
    } catch (thrown) {
      if (!(thrown instanceof Problem) || ["network", "stopped"].includes(thrown.code)) throw thrown;
      if (thrown.details.retryAfterMs) throw thrown;
      this.#allowedAt[kind] = Date.now() + this.#longestMs;
    }
  }

  /** `failures` is how many came in a row before this one. The first break is retried at once. */
  backoffMs({ isRefusal, details }: Problem, failures: number): number {
    const step = failures === 0 ? 0 : FIRST_BACKOFF_MS * 2 ** (failures - 1);
    const longest = Math.min(this.#longestMs, Math.max(step, isRefusal ? REFUSAL_BACKOFF_MS : 0));
    return Math.max(details.retryAfterMs ?? 0, Math.round(longest * (0.5 + Math.random() / 2)));
  }

  async backOff({ details }: Problem, waitMs: number): Promise<void> {
    if (waitMs > 0) await this.#sleep(waitMs, !details.retryAfterMs);
  }

  skipBackoff(): void {
    this.#skip?.();
  }

  #sleep(ms: number, isSkippable: boolean): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#ended.removeEventListener("abort", wake);
        this.#skip = undefined;
        resolve();
      };
      const timer = setTimeout(wake, ms);
      this.#ended.addEventListener("abort", wake);
      if (isSkippable) this.#skip = wake;
      if (this.#ended.aborted) wake();
    });
  }
}
