// How often a log asks while nothing fails: between polls, and when rounds end too quickly.
import { Fault } from "../lib/errors/fault.js";
import type { Clock } from "../lib/live/clock.js";

const POLL_MS = 2000;
/** After this many rounds in a row that ended within `QUICK_MS`, each waits as a poll does. */
const MOST_QUICK_ROUNDS = 10;
const QUICK_MS = 200;

export class Cadence {
  readonly #clock: Clock;
  readonly #ended: AbortSignal;
  readonly #pollMs: number;
  /** For how long polls take the place of a long request that was refused. */
  readonly #pollingMs: number;
  /** When each kind of long request may next be tried, in epoch milliseconds. */
  readonly #allowedAt = { follow: 0, watch: 0 };
  #quickRounds = 0;

  constructor(staleAfterMs: number, clock: Clock, ended: AbortSignal) {
    this.#clock = clock;
    this.#ended = ended;
    this.#pollMs = Math.min(POLL_MS, staleAfterMs / 4);
    this.#pollingMs = staleAfterMs / 2;
  }

  /** Runs a round. A proxy that ends each request at once must not cause a flood of them. */
  async pace(round: () => Promise<void>): Promise<void> {
    if (this.#quickRounds >= MOST_QUICK_ROUNDS) await this.poll();
    const began = this.#clock.now();
    try {
      await round();
    } finally {
      this.#quickRounds = this.#clock.now() - began < QUICK_MS ? this.#quickRounds + 1 : 0;
    }
  }

  noteProgress(): void {
    this.#quickRounds = 0;
  }

  /** Resolves when the next poll is due, or the log has ended. */
  poll(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel();
        this.#ended.removeEventListener("abort", wake);
        resolve();
      };
      const cancel = this.#clock.after(this.#pollMs, wake);
      this.#ended.addEventListener("abort", wake);
      if (this.#ended.aborted) wake();
    });
  }

  /**
   * Waits for news by a long request. If that is refused, by the connection budget or the server, polls
   * take its place for a while. Only a broken connection is an error here: a poll reports any other.
   */
  async holdOrPoll(kind: "follow" | "watch", hold: () => Promise<void>): Promise<void> {
    const waitMs = this.#allowedAt[kind] - this.#clock.now();
    // A longer wait than was set means that the clock was set back.
    if (waitMs > 0 && waitMs <= this.#pollingMs) return this.poll();
    try {
      await hold();
    } catch (thrown) {
      if (!(thrown instanceof Fault) || thrown.cause === "network" || thrown.retryAfterMs) throw thrown;
      this.#allowedAt[kind] = this.#clock.now() + this.#pollingMs;
    }
  }
}
