// How often a log asks while nothing fails: between polls, and when rounds end too quickly.
import { Fault } from "../../lib/errors/fault.js";
import type { Steps } from "./steps.js";

const POLL_MS = 2000;
/** After this many rounds in a row that ended within `QUICK_MS`, each waits as a poll does. */
const MOST_QUICK_ROUNDS = 10;
const QUICK_MS = 200;

export class Cadence {
  readonly #now: () => number;
  readonly #pollMs: number;
  /** For how long polls take the place of a long request that was refused. */
  readonly #pollingMs: number;
  /** For each kind of long request: its failures in a row, and when it may next be tried. */
  readonly #holds = { follow: { failures: 0, allowedAt: 0 }, watch: { failures: 0, allowedAt: 0 } };
  #quickRounds = 0;

  constructor(staleAfterMs: number, now: () => number) {
    this.#now = now;
    this.#pollMs = Math.min(POLL_MS, staleAfterMs / 4);
    this.#pollingMs = staleAfterMs / 2;
  }

  /** Runs a round. A proxy that ends each request at once must not cause a flood of them. */
  *pace<T>(round: Steps<T>): Steps<T> {
    if (this.#quickRounds >= MOST_QUICK_ROUNDS) yield* this.poll();
    const began = this.#now();
    try {
      return yield* round;
    } finally {
      this.#quickRounds = this.#now() - began < QUICK_MS ? this.#quickRounds + 1 : 0;
    }
  }

  noteProgress(): void {
    this.#quickRounds = 0;
  }

  *poll(): Steps {
    yield { do: "sleep", ms: this.#pollMs };
  }

  /**
   * Waits for news by a long request. If that is refused, by the connection budget or the server, polls
   * take its place for a while. Only a broken connection is an error here: a poll reports any other.
   */
  *holdOrPoll(kind: "follow" | "watch", request: Steps): Steps {
    const hold = this.#holds[kind];
    const waitMs = hold.allowedAt - this.#now();
    // A longer wait than was set means that the clock was set back.
    if (waitMs > 0 && waitMs <= this.#pollingMs) return yield* this.poll();
    try {
      yield* request;
      hold.failures = 0;
    } catch (thrown) {
      if (!(thrown instanceof Fault) || thrown.cause === "network" || thrown.retryAfterMs) throw thrown;
      // One failure may be bad luck, as in the middle of a rotation. Two with a good read between are a refusal.
      const isRefused = ++hold.failures > 1 || thrown.cause === "no-connection";
      if (isRefused) hold.allowedAt = this.#now() + this.#pollingMs;
    }
  }
}
