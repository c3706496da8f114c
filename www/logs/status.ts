// A log's status, derived from when it was last known to be complete and from what failed since.
import type { KubetideError, WatchStatus } from "../lib/index.js";
import type { Settings } from "./options.js";
import { Problem } from "./problem.js";

interface Facts {
  attempt: number;
  error?: KubetideError;
  isRefused?: boolean;
  retryAt?: number;
  end?: "stopped" | "failed";
}

export class Status {
  readonly #settings: Settings;
  readonly #changed: (status: WatchStatus) => void;
  readonly #behindError: KubetideError;
  #facts: Facts = { attempt: 0 };
  #lastContact: number | undefined;
  #loaded = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #current: WatchStatus = Object.freeze({ state: "connecting", attempt: 0, loaded: 0 });
  #announced = this.#current;

  constructor(settings: Settings, changed: (status: WatchStatus) => void) {
    this.#settings = settings;
    this.#changed = changed;
    const words = `it was last known to be complete over ${settings.staleAfterMs} ms ago. Check the network, and that the lines are read as fast as they are written.`;
    this.#behindError = new Problem("timeout", words).toError(settings);
  }

  get attempt(): number {
    return this.#facts.attempt;
  }

  /** It checks the age too, so it is right even if no timer has run. The same object until it changes. */
  read(): WatchStatus {
    const [before, now] = [this.#current, this.#derive()];
    if (differs(before, now) || before.loaded !== now.loaded || before.lastContact !== now.lastContact) {
      this.#current = Object.freeze(now);
    }
    return this.#current;
  }

  /** Every line written before `time` has been delivered. */
  complete(time: number): void {
    if (this.#facts.end) return;
    this.#lastContact = time;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#announce(), time + this.#settings.staleAfterMs + 10 - Date.now());
    this.#update({ attempt: 0 });
  }

  addLines(count: number): void {
    this.#loaded += count;
    this.#announce();
  }

  /** The container has not started. That is no failure, so it counts as no attempt. */
  waiting(error: KubetideError): void {
    if (error.message !== this.#facts.error?.message) this.#update({ attempt: 0, error });
  }

  /** The container has started. */
  stopWaiting(): void {
    if (this.#facts.attempt === 0) this.#update({ attempt: 0 });
  }

  retrying(error: KubetideError, isRefused: boolean, retryAt: number): void {
    this.#update({ attempt: this.attempt + 1, error, isRefused, retryAt });
  }

  end(error: KubetideError | undefined): void {
    clearTimeout(this.#timer);
    this.#update(
      error ? { attempt: this.attempt + 1, end: "failed", error } : { attempt: 0, end: "stopped" },
    );
  }

  #update(facts: Facts): void {
    if (this.#facts.end) return;
    this.#facts = facts;
    this.#announce();
  }

  #announce(): void {
    const status = this.read();
    if (!differs(this.#announced, status)) return;
    this.#announced = status;
    this.#changed(status);
  }

  #derive(): WatchStatus {
    const { end, isRefused, ...facts } = this.#facts;
    const [lastContact, loaded] = [this.#lastContact, this.#loaded];
    const known = { ...facts, loaded, ...(lastContact !== undefined && { lastContact }) };
    const refused = isRefused && ({ reason: "refused" } as const);
    if (end) return { ...known, state: end };
    if (lastContact === undefined && loaded === 0) return { ...known, ...refused, state: "connecting" };
    if (facts.error) return { ...known, reason: "reconnecting", ...refused, state: "stale" };
    if (lastContact === undefined) return { ...known, state: "syncing" };
    if (Date.now() - lastContact <= this.#settings.staleAfterMs) return { ...known, state: "live" };
    return { ...known, state: "stale", reason: "behind", error: this.#behindError };
  }
}

/** Whether listeners should hear of the change. */
function differs(before: WatchStatus, now: WatchStatus): boolean {
  return before.state !== now.state || before.error !== now.error;
}
