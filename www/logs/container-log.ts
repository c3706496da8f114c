// One container's log at work: its tries, and what they show of its status.
import { isRefusal, type KubetideError } from "../lib/errors/error.js";
import { Fault } from "../lib/errors/fault.js";
import type { Cluster, WatchStatus } from "../lib/index.js";
import { onPageEvent, type PageEvent } from "../lib/live/page.js";
import { Retrier, type Urgency } from "../lib/live/retrier.js";
import { type ClusterServices, servicesOf } from "../lib/live/services.js";
import { deriveStatus, stoppedStatus } from "../lib/live/status.js";
import { Client, type Target, toFault } from "./client.js";
import { drive, type Report, type World } from "./driver.js";
import { Follower, type FollowPlan } from "./machine/follower.js";
import type { LogLine } from "./types.js";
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

export type ContainerPlan = FollowPlan & Target;

/** What hears of a container's log. */
export interface Owner {
  /** Its `pending` may have changed too. Gives a promise if the readers have no room for more. */
  deliver(lines: LogLine[]): Promise<void> | undefined;
  failed(error: KubetideError): void;
  /** Its status may have changed. */
  changed(): void;
  podNews?: World["podNews"];
}

export class ContainerLog {
  pending: LogLine | undefined;
  /** Whether it ended without reading all that the container wrote. */
  lacksEnd = false;
  #loaded = 0;
  /** When it was last known to be complete. */
  #lastContact: number | undefined;
  #error: KubetideError | undefined;
  #isComplete = false;
  /** Absent once it has ended. */
  #follower: Follower | undefined;
  /** Ends the try that is under way. */
  #try: AbortController | undefined;
  #isPageAway = false;
  /** Present between `start` and `halt`. */
  #stopObserving: (() => void) | undefined;
  #cancelExpiry: (() => void) | undefined;
  readonly #errorWhenAged: KubetideError;
  readonly #retrier: Retrier;
  readonly #cluster: Cluster;
  readonly #services: ClusterServices;
  readonly #plan: ContainerPlan;
  readonly #owner: Owner;

  constructor(cluster: Cluster, plan: ContainerPlan, owner: Owner) {
    this.#cluster = cluster;
    this.#services = servicesOf(cluster);
    this.#plan = plan;
    this.#owner = owner;
    const { settings, clock } = this.#services;
    this.#errorWhenAged = this.#explain(new Fault("log-behind"), true);
    this.#retrier = new Retrier(settings, clock);
    this.#follower = new Follower(plan, () => clock.now());
  }

  get status(): WatchStatus {
    const [error, lastContact, loaded] = [this.#error, this.#lastContact, this.#loaded];
    const { attempt, retryAt } = this.#retrier;
    const whileWell = lastContact !== undefined ? "live" : loaded > 0 ? "syncing" : "connecting";
    const afterError = whileWell === "connecting" ? whileWell : "stale";
    const state = !error ? whileWell : error.retrying ? afterError : "failed";
    const status = deriveStatus(
      {
        progress: { state, attempt, retryAt, loaded, lastContact },
        error,
        errorWhenAged: this.#errorWhenAged,
        staleAfterMs: this.#plan.staleAfterMs,
      },
      this.#services.clock.now(),
    );
    return this.#isComplete ? stoppedStatus(status) : status;
  }

  /** True once it has been read to its end, or the refusal that stands in for that. */
  get readiness(): boolean | KubetideError {
    return this.#lastContact !== undefined || this.#refusal || false;
  }

  get hasEnded(): boolean {
    return !this.#follower;
  }

  get isRunning(): boolean {
    return this.#stopObserving !== undefined;
  }

  /** Begins, or goes on from where it was halted. */
  start(): void {
    if (this.isRunning || this.hasEnded) return;
    this.#stopObserving = onPageEvent(this.#onPageEvent);
    // The backoff is in the wasm. A log can do without it, so it does not wait.
    this.#services.loadCore().catch(() => {});
    this.#tryNow();
  }

  /** Lets go of every request and timer. */
  halt(): void {
    this.#try?.abort();
    this.#retrier.cancel();
    this.#cancelExpiry?.();
    this.#stopObserving?.();
    [this.#try, this.#stopObserving] = [undefined, undefined];
  }

  retry(urgency: Urgency): void {
    this.#retrier.skip(urgency);
  }

  readonly #tryNow = (): void => {
    const [follower, thisTry, { clock }] = [this.#follower, new AbortController(), this.#services];
    if (!follower) return;
    this.#try?.abort();
    this.#try = thisTry;
    if (this.#isPageAway) return;
    const { signal } = thisTry;
    const client = new Client(this.#cluster, this.#plan, clock, signal);
    const world = { client, clock, signal, report: this.#report, podNews: this.#owner.podNews };
    drive(follower.run(), world).catch((thrown) => signal.aborted || this.#failed(toFault(thrown)));
  };

  /** A frozen page must hold no connection or lock. */
  readonly #onPageEvent = (event: PageEvent): void => {
    const wasAway = this.#isPageAway;
    if (event === "leaving" || event === "back") this.#isPageAway = event === "leaving";
    // Between tries, the retrier decides.
    if (this.#try && this.#isPageAway !== wasAway) this.#tryNow();
  };

  readonly #report = (step: Report): unknown => {
    switch (step.do) {
      case "deliver":
        this.pending = step.pending;
        return this.#deliver(step.lines)?.then(() => true);
      case "report-complete":
        return this.#complete(step.time, step.isLast);
      case "report-waiting":
        // That is no failure, so it counts as no attempt.
        this.#retrier.succeeded();
        if (step.fault.detail === this.#error?.fault?.detail) return undefined;
        return this.#setError(this.#explain(step.fault, true));
      case "report-started":
        return this.#retrier.attempt === 0 && this.#error && this.#setError(undefined);
    }
  };

  #deliver(lines: LogLine[]): Promise<void> | undefined {
    this.#loaded += lines.length;
    return this.#owner.deliver(lines);
  }

  #complete(time: number, isLast: boolean): void {
    const { clock } = this.#services;
    [this.#lastContact, this.#isComplete] = [time, isLast];
    this.#retrier.succeeded();
    this.#cancelExpiry?.();
    const expiresIn = time + this.#plan.staleAfterMs + 10 - clock.now();
    this.#cancelExpiry = clock.after(expiresIn, () => this.#owner.changed());
    if (isLast) this.#end();
    this.#setError(undefined);
  }

  #failed(fault: Fault): void {
    this.#try?.abort();
    this.#try = undefined;
    const error = this.#explain(fault, !FINAL.includes(fault.cause) && this.#retrier.hasTriesLeft);
    this.#retrier.failed(error, this.#tryNow);
    if (!error.retrying) {
      this.lacksEnd = !this.#follower?.isWhole;
      const held = this.#follower?.giveUp() ?? [];
      this.pending = undefined;
      this.#end();
      void this.#deliver(held);
    }
    this.#owner.failed(error);
    this.#setError(error);
    // A first break is mostly a follow that was cut, and lines may be waiting.
    if (this.#retrier.attempt === 1 && !this.#refusal) this.#retrier.skip("hint");
  }

  #end(): void {
    this.halt();
    this.#follower = undefined;
  }

  get #refusal(): KubetideError | undefined {
    return this.#error && this.#retrier.attempt > 0 && isRefusal(this.#error) ? this.#error : undefined;
  }

  #setError(error: KubetideError | undefined): void {
    this.#error = error;
    this.#owner.changed();
  }

  #explain(fault: Fault, retrying: boolean): KubetideError {
    return explainLog(fault, this.#plan, this.#services.settings, retrying);
  }
}
