import { isRefusal, type KubetideError } from "../errors/error.js";
import { onPageEvent } from "../net/lifecycle.js";
import { retryDelay } from "../source/instance.js";
import type { Clock } from "./clock.js";

/** Why a wait is cut short: a person `asked`, or there is a `hint` that a try would work now. */
export type Urgency = "asked" | "hint";

export interface Backoff {
  readonly initialMs: number;
  readonly maxMs: number;
  readonly maxRetries: number;
}

/** The backoff is in the wasm. Until that has loaded, tries come at this fixed pace. */
const PACE_WITHOUT_WASM_MS = 2000;

/** The wait after so many failures in a row. `isSlow` is for what only a person can mend. */
export function waitAfter(
  failures: number,
  backoff: Omit<Backoff, "maxRetries">,
  isSlow = false,
  retryAfterMs = 0,
): number {
  const fixed = Math.max(retryAfterMs, Math.min(PACE_WITHOUT_WASM_MS, backoff.maxMs));
  return retryDelay(backoff, failures, isSlow, retryAfterMs) ?? fixed;
}

/** The waits between tries, for all requests but a core's own. It follows the same backoff as a core. */
export class Retrier {
  /** Failures in a row. */
  attempt = 0;
  /** When the next try is, or was, due. */
  retryAt: number | undefined;
  #wait: { cancel(): void; tryAgain(): void; isDemanded: boolean } | undefined;
  readonly #backoff: Backoff;
  readonly #clock: Clock;

  constructor(backoff: Backoff, clock: Clock) {
    this.#backoff = backoff;
    this.#clock = clock;
  }

  /** Whether one more failure would be tried again. */
  get hasTriesLeft(): boolean {
    return this.attempt < this.#backoff.maxRetries;
  }

  /** Counts a failure. If the error says that it is retried, `tryAgain` is called after the wait. */
  failed(error: KubetideError, tryAgain: () => void): void {
    this.cancel();
    this.attempt++;
    this.retryAt = undefined;
    if (!error.retrying) return;
    const delay = this.#delay(error);
    this.retryAt = this.#clock.now() + delay;
    const cancelTimer = this.#clock.after(delay, () => this.skip("asked"));
    const stopObserving = onPageEvent((event) => {
      if (["back", "slept", "network", "visible"].includes(event)) this.skip("hint");
    });
    const cancel = (): void => {
      cancelTimer();
      stopObserving();
    };
    this.#wait = { cancel, tryAgain, isDemanded: Boolean(error.fault?.retryAfterMs) };
  }

  succeeded(): void {
    [this.attempt, this.retryAt] = [0, undefined];
  }

  /** Ends the wait, if there is one. A hint does not end one that the server asked for with Retry-After. */
  skip(urgency: Urgency): void {
    const wait = this.#wait;
    if (!wait || (wait.isDemanded && urgency === "hint")) return;
    this.cancel();
    wait.tryAgain();
  }

  cancel(): void {
    this.#wait?.cancel();
    this.#wait = undefined;
  }

  #delay(error: KubetideError): number {
    const { cause, retryAfterMs } = error.fault ?? {};
    return waitAfter(this.attempt, this.#backoff, isRefusal(error) || cause === "unreadable", retryAfterMs);
  }
}
