// One log as a live thing: its status, its retries and its end.
import { isRefusal, type KubetideError } from "../lib/errors/error.js";
import { Fault } from "../lib/errors/fault.js";
import type { WatchStatus } from "../lib/index.js";
import { Life } from "../lib/live/life.js";
import { memoLast } from "../lib/live/memo.js";
import { Retrier } from "../lib/live/retrier.js";
import { soon } from "../lib/live/scheduler.js";
import type { ClusterServices } from "../lib/live/services.js";
import { deriveStatus } from "../lib/live/status.js";
import { choice } from "../lib/options/check.js";
import type { LogPlan } from "./options.js";
import { Output } from "./output.js";
import type { Log, LogLine, LogValue } from "./types.js";
import { explainLog } from "./words.js";

/** Trying again would not help with these. */
const FINAL: readonly Fault["cause"][] = [
  "no-url",
  "no-pod",
  "pod-deleted",
  "pod-replaced",
  "no-containers",
  "unknown-container",
  "container-needed",
  "never-started",
  "no-previous-log",
  "log-gone",
];

export class LogState {
  readonly output: Output;
  readonly #life: Life<LogValue>;
  readonly #retrier: Retrier;
  readonly #end = new AbortController();
  /** When it was last known to be complete. */
  #lastContact: number | undefined;
  #cancelExpiry: (() => void) | undefined;
  #error: KubetideError | undefined;
  readonly #errorWhenAged: KubetideError;
  readonly #plan: LogPlan;
  readonly #services: ClusterServices;

  constructor(plan: LogPlan, services: ClusterServices) {
    this.#plan = plan;
    this.#services = services;
    this.#errorWhenAged = this.#explain(new Fault("log-behind"), true);
    this.#retrier = new Retrier(services.settings, services.clock);
    this.output = new Output(this.ended, () => {
      this.#life.queueValue();
      this.#life.update();
    });
    const recent = memoLast((_count: number) => this.output.recent());
    const value = memoLast((lines: readonly LogLine[], status: WatchStatus, ready: boolean) =>
      Object.freeze({ lines, status, ready }),
    );
    this.#life = new Life({
      name: { resource: "pods/log", noun: "log" },
      status: () => this.#status(),
      readiness: () => this.#lastContact !== undefined || this.#refusal || false,
      value: (status, ready) => value(recent(this.output.count), status, ready),
      retry: (urgency) => this.#retrier.skip(urgency),
      release: () => {
        this.#retrier.cancel();
        this.#cancelExpiry?.();
        this.#end.abort();
      },
      tellData: () => this.output.listeners.tellNext(),
      isHeardElsewhere: (error) => !error.retrying && this.output.isIterated,
    });
    this.#life.start(plan.signal);
    services.adopt(this.#life);
  }

  /** Aborts when the log has stopped or failed. */
  get ended(): AbortSignal {
    return this.#end.signal;
  }

  expose(): Log {
    return this.#life.expose({
      on: (name: string, listener: (value: never) => void) => this.#on(name, listener),
      [Symbol.asyncIterator]: () => this.#iterate(),
    });
  }

  /** Every line written before `time` has been delivered. With `isLast`, no more will be written. */
  complete(time: number, isLast = false): void {
    this.#lastContact = time;
    this.#retrier.succeeded();
    if (isLast) this.#life.stop();
    if (this.ended.aborted) return;
    const { clock } = this.#services;
    this.#cancelExpiry?.();
    this.#cancelExpiry = clock.after(time + this.#plan.staleAfterMs + 10 - clock.now(), () =>
      this.#life.update(),
    );
    this.#setError(undefined);
  }

  /** The container has not started. That is no failure, so it counts as no attempt. */
  waiting(fault: Fault): void {
    this.#retrier.succeeded();
    if (fault.detail !== this.#error?.fault?.detail) this.#setError(this.#explain(fault, true));
  }

  started(): void {
    if (this.#retrier.attempt === 0) this.#setError(undefined);
  }

  isRetried(fault: Fault): boolean {
    return !FINAL.includes(fault.cause) && this.#retrier.hasTriesLeft;
  }

  /** Reports a failure, and calls `tryAgain` when that is due, if ever. */
  failed(fault: Fault, tryAgain: () => void): void {
    if (this.ended.aborted) return;
    const error = this.#explain(fault, this.isRetried(fault));
    this.#retrier.failed(error, tryAgain);
    this.#life.queueError(error);
    this.#setError(error);
    // A first break is mostly a follow that was cut, and lines may be waiting.
    if (this.#retrier.attempt === 1 && !this.#refusal) this.#retrier.skip("hint");
  }

  get #refusal(): KubetideError | undefined {
    return this.#error && this.#retrier.attempt > 0 && isRefusal(this.#error) ? this.#error : undefined;
  }

  #setError(error: KubetideError | undefined): void {
    this.#error = error;
    if (error?.retrying === false) this.#life.fail(this.#status());
    else this.#life.update();
  }

  #status(): WatchStatus {
    const [error, lastContact, loaded] = [this.#error, this.#lastContact, this.output.count];
    const { attempt, retryAt } = this.#retrier;
    const whileWell = lastContact !== undefined ? "live" : loaded > 0 ? "syncing" : "connecting";
    const afterError = whileWell === "connecting" ? whileWell : "stale";
    const state = !error ? whileWell : error.retrying ? afterError : "failed";
    return deriveStatus(
      {
        progress: { state, attempt, retryAt, loaded, lastContact },
        error,
        errorWhenAged: this.#errorWhenAged,
        staleAfterMs: this.#plan.staleAfterMs,
      },
      this.#services.clock.now(),
    );
  }

  #explain(fault: Fault, retrying: boolean): KubetideError {
    return explainLog(fault, this.#plan, this.#services.settings, retrying);
  }

  #on(name: string, listener: (value: never) => void): () => void {
    choice(name ?? null, "name", ["lines", "status", "error"]);
    if (name === "status") return this.#life.onStatus(listener as (status: WatchStatus) => void);
    if (name === "error") return this.#life.onError(listener as (error: KubetideError) => void);
    soon(this.#life.flush);
    return this.output.listen(listener as (lines: readonly LogLine[]) => void);
  }

  async *#iterate(): AsyncGenerator<LogLine> {
    try {
      yield* this.output.iterate();
      if (this.#life.end?.status.state === "failed") throw this.#life.end.error;
    } finally {
      // Leaving the loop would else leave a log open that nothing reads.
      const isRead = this.output.isIterated || this.output.listeners.size > 0 || this.#life.hasSubscribers;
      if (!isRead && !this.#life.end) this.#life.stop();
    }
  }
}
