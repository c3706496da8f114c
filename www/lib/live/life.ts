import { KubetideError } from "../errors/error.js";
import type { LiveThing, WatchStatus } from "../types.js";
import type { Urgency } from "./retrier.js";
import { soon } from "./scheduler.js";
import { endOf, isNews, isSame, makeStatus, stoppedStatus } from "./status.js";
import { Subscribers } from "./subscribers.js";

/** Where there is no `Symbol.dispose`, compilers of `using` look for this one. */
export const dispose: typeof Symbol.dispose = Symbol.dispose ?? (Symbol.for("Symbol.dispose") as never);

/** What is particular to one sort of live thing. `Life` asks for these; they call no listener. */
export interface LifeHooks<V> {
  /** What the error for a stop calls it, as in "pods: the watch was stopped". */
  readonly name: { resource: string; noun: string };
  /** Its status now. */
  status(): WatchStatus;
  /** True once its first full state is there, or the refusal that stands in for it. */
  readiness(): boolean | KubetideError;
  /** What subscribers get. It must be the same object until something changes. */
  value(status: WatchStatus, ready: boolean): V;
  retry(urgency: Urgency): void;
  /** Lets go of all that it holds. It is called when the thing fails, and when it stops. */
  release(status: WatchStatus, error: KubetideError): void;
  /** Gives listeners the next of its own events or lines, and tells whether there was one. */
  tellData?(): boolean;
  /** Listeners are about to hear this status. */
  announcing?(status: WatchStatus, becameReady: boolean): void;
  /** Whether errors reach the page in some other way, and so need not go to the console. */
  isHeardElsewhere?(error: KubetideError): boolean;
  listenerThrew?(error: unknown): void;
}

/** What a cluster needs of each live thing that it holds. */
export type Member = Pick<Life<unknown>, "told" | "end" | "onAnnounce" | "update" | "skipWait" | "stop">;

/**
 * What a watch, a log, a query and a tree share: a status, `ready`, subscribers, `retry` and an end.
 *
 * All that listeners are to hear is queued, and `flush` gives it out in one order: data, errors, the status,
 * values. So no listener runs inside another, or hears a status before the changes that it speaks for.
 */
export class Life<V> {
  readonly ready: Promise<void>;
  /** Unlike the promise, this can still become true after a refusal. */
  isReady = false;
  /** Set when it fails or stops. Only a stop can follow a failure. */
  end: { status: WatchStatus; error: KubetideError } | undefined;
  /** What listeners heard last. */
  told: WatchStatus = makeStatus("connecting");
  /** Hears of each new `told`, before any listener. It is the cluster's. */
  onAnnounce: (() => void) | undefined;
  #status = this.told;
  /** Present until `ready` has settled. With an error, it rejects. */
  #settle: ((error?: KubetideError) => void) | undefined;
  readonly #errorListeners: Subscribers<KubetideError>;
  readonly #statusListeners: Subscribers<WatchStatus>;
  readonly #subscribers: Subscribers<V>;
  #unheard: KubetideError[] = [];
  #lastReported = "";
  #isFlushing = false;
  #signal: AbortSignal | undefined;
  readonly #hooks: LifeHooks<V>;

  constructor(hooks: LifeHooks<V>) {
    this.#hooks = hooks;
    this.#errorListeners = new Subscribers(hooks.listenerThrew);
    this.#statusListeners = new Subscribers(hooks.listenerThrew);
    this.#subscribers = new Subscribers(hooks.listenerThrew);
    this.ready = new Promise((resolve, reject) => {
      this.#settle = (error) => {
        this.#settle = undefined;
        if (error) reject(error);
        else resolve();
      };
    });
    // A caller need not await it.
    this.ready.catch(() => {});
  }

  /** To be called once the hooks work. It stops when `signal` aborts, or now if it has. */
  start(signal?: AbortSignal): void {
    this.told = this.status;
    this.#signal = signal;
    signal?.addEventListener("abort", this.stop);
    if (signal?.aborted) this.stop();
  }

  /** Worked out on each read, so it is right even if no timer has run. The same object until it changes. */
  get status(): WatchStatus {
    const status = this.end?.status ?? this.#hooks.status();
    if (!isSame(status, this.#status)) this.#status = status;
    return this.#status;
  }

  get isSettled(): boolean {
    return !this.#settle;
  }

  get hasSubscribers(): boolean {
    return this.#subscribers.size > 0;
  }

  /** React's `useSyncExternalStore` calls it with no `this`. */
  readonly subscribe = (run: (value: V) => void): (() => void) =>
    this.#subscribers.subscribe(run, this.#value());

  readonly retry = (): void => this.skipWait("asked");

  readonly stop = (): void => {
    if (this.end?.status.state === "stopped") return;
    this.#checkReadiness();
    const { resource, noun } = this.#hooks.name;
    const message = `${resource}: the ${noun} was stopped${this.isReady ? "" : " before it was ready"}.`;
    this.#errorListeners.clear();
    this.#signal?.removeEventListener("abort", this.stop);
    this.#finish(
      stoppedStatus(this.status),
      new KubetideError("stopped", message, { resource, retrying: false }),
    );
  };

  /** The public object: `members`, and what every live thing has. */
  expose<M extends object>(members: M): M & LiveThing<V> {
    const life = this;
    const { ready, subscribe, retry, stop } = this;
    const common = {
      get status() {
        return life.status;
      },
      ready,
      subscribe,
      retry,
      stop,
      [dispose]: stop,
    };
    return joined(members, common) as M & LiveThing<V>;
  }

  /** The listener first hears the present status. That waits for a microtask, so it can use its remover. */
  onStatus(listener: (status: WatchStatus) => void): () => void {
    const { status, told } = this;
    const first = isNews(status, told) ? told : status;
    soon(this.flush);
    return this.#statusListeners.listen(listener, () => (this.told.state === "stopped" ? this.told : first));
  }

  onError(listener: (error: KubetideError) => void): () => void {
    return this.#errorListeners.listen(listener);
  }

  skipWait(urgency: Urgency): void {
    if (!this.end) this.#hooks.retry(urgency);
  }

  queueError(error: KubetideError): void {
    if (this.#errorListeners.size > 0) this.#errorListeners.queue(() => error);
    else if (error.message !== this.#lastReported) this.#unheard.push(error);
    this.#lastReported = error.message;
  }

  queueValue(): void {
    this.#subscribers.queue(this.#value);
  }

  /** Ends it with a `failed` status, which has the error. */
  fail(status: WatchStatus): void {
    if (!this.end && status.error) this.#finish(status, status.error);
  }

  /** Settles `ready` if that is due, and tells listeners of any news. `always` tells the status in any case. */
  update(always = false): void {
    const becameReady = this.#checkReadiness();
    const { status } = this;
    if (always || becameReady || isNews(status, this.told)) {
      this.told = status;
      this.#hooks.announcing?.(status, becameReady);
      this.onAnnounce?.();
      // If one listener changes the status, the others hear only the newer one.
      this.#statusListeners.queue(() => this.told);
      this.queueValue();
    }
    this.flush();
  }

  /** Inside a listener it does nothing, since the flush that called that listener goes on afterwards. */
  readonly flush = (): void => {
    if (this.#isFlushing) return;
    this.#isFlushing = true;
    while (
      this.#hooks.tellData?.() ||
      this.#errorListeners.tellNext() ||
      this.#statusListeners.tellNext() ||
      this.#subscribers.tellNext()
    );
    this.#isFlushing = false;
    if (this.#unheard.length > 0) this.#printUnheard();
    if (this.end?.status.state !== "stopped") return;
    this.#statusListeners.clear();
    this.#subscribers.clear();
  };

  readonly #value = (): V => this.#hooks.value(this.status, this.isReady);

  /** Tells whether it has just become ready. */
  #checkReadiness(): boolean {
    if (this.isReady || this.end) return false;
    const outcome = this.#hooks.readiness();
    if (outcome) this.#settle?.(outcome === true ? undefined : outcome);
    this.isReady = outcome === true;
    return this.isReady;
  }

  #finish(status: WatchStatus, error: KubetideError): void {
    this.end = { status: endOf(this.status, status), error };
    this.#hooks.release(status, error);
    this.#settle?.(error);
    this.update(true);
  }

  #printUnheard(): void {
    for (const error of this.#unheard.splice(0)) {
      const isHeard = this.#statusListeners.size > 0 || this.hasSubscribers;
      if (!isHeard && !this.#hooks.isHeardElsewhere?.(error)) console.error(`kubetide: ${error.message}`);
    }
  }
}

/** Joins two objects and keeps their getters. It is frozen, which also keeps Vue from wrapping it. */
export function joined<A extends object, B extends object>(a: A, b: B): A & B {
  return Object.freeze(Object.defineProperties(b, Object.getOwnPropertyDescriptors(a))) as A & B;
}
