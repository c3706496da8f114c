import { dispose } from "../dispose.js";
import { isRefusal, KubetideError } from "../error.js";
import { LISTENER_NAMES, type ListenerName, Listeners } from "../events/listeners.js";
import { explain, Fault } from "../fault.js";
import { callback, choice, expect, fields, isName, readSignal } from "../options/check.js";
import type { Filter, WatchPlan } from "../options/watch.js";
import { compareVersions } from "../source/instance.js";
import type { Diff } from "../store/diff.js";
import type { CacheEntry } from "../store/entry.js";
import { FrameTask, reportThrown } from "../tasks.js";
import type { Column, KubeObject, Watch, WatchEvent, WatchStatus, WatchValue } from "../types.js";
import { readWrite, Waits } from "./reached.js";
import { Readiness } from "./readiness.js";
import { errorReason, isNews, isSame, makeStatus } from "./status.js";
import { objectsOf, toValue } from "./value.js";
import type { View } from "./view.js";
import { Views, type ViewsOwner } from "./views.js";

/** What a watch needs of its cluster. */
export interface Services
  extends Pick<ViewsOwner, "settings" | "discovery" | "loadCore" | "feeds" | "storage"> {
  /** The watch has a new status to tell. */
  statusChanged(watch: WatchHandle): void;
  /** Whether something listens to the cluster's status, and so hears of errors. */
  isHeard(): boolean;
}

/** How often listeners hear a growing `loaded`. */
const PROGRESS_MS = 100;
/** A watch of more namespaces than this, while it is not live, works out its status once a frame. */
const MANY_NAMESPACES = 20;

/** The public face of one watch: what it shows, its listeners, its status and `ready`. */
export class WatchHandle implements Watch {
  readonly ready: Promise<void>;
  readonly select: readonly (readonly string[])[] | undefined;
  declare [Symbol.dispose]: () => void;
  readonly #readiness = new Readiness();
  #filter: Filter | undefined;
  #isPaused = false;
  /** Set for good when the watch fails as a whole, or stops. */
  #end: { status: WatchStatus; error: KubetideError } | undefined;
  /** Until the first microtask no listener is late, so a snapshot's objects give no events. */
  #isNew = true;

  /** What the readers gave last. Each keeps its identity until it changes. */
  #entries: readonly CacheEntry[] | undefined;
  #status: WatchStatus = makeStatus("connecting");
  #value: WatchValue | undefined;
  /** What listeners heard last. */
  #told: WatchStatus = this.#status;
  #progressTimer: ReturnType<typeof setTimeout> | undefined;
  readonly #nextUpdate = new FrameTask(() => this.update());

  readonly #views: Views;
  readonly #listeners: Listeners;
  readonly #waits: Waits;
  readonly #plan: WatchPlan;
  readonly #services: Services;

  constructor({ from, ...plan }: WatchPlan, services: Services) {
    this.#plan = plan;
    this.#services = services;
    this.#filter = plan.filter;
    this.select = plan.selection.select;
    this[dispose] = this.stop;
    this.ready = this.#readiness.promise;
    this.#listeners = new Listeners(this.#status, {
      value: () => this.#currentValue(),
      isHeardElsewhere: () => !plan.optional && services.isHeard(),
      listenerThrew: (error) =>
        this.#log("error", `a listener threw: ${error instanceof Error ? error.message : ""}`),
    });
    this.#waits = new Waits(
      () => this.#views.all,
      () => this.#listeners.flushBatches(),
    );
    this.#views = new Views(this.#asOwner());
    this.#views.start(from);
    this.#told = this.status;
    this.#listeners.queueStatus(this.#told);
    void Promise.resolve().then(() => {
      this.#isNew = false;
    });
    plan.signal?.addEventListener("abort", this.stop);
  }

  /** Vue makes no proxy of an object with a tag of its own. A proxy would have no private fields. */
  get [Symbol.toStringTag](): string {
    return "Watch";
  }

  get status(): WatchStatus {
    const status = this.#end?.status ?? this.#views.status(this.#isPaused);
    if (!isSame(status, this.#status)) this.#status = status;
    return this.#status;
  }

  get size(): number {
    return this.#views.all.reduce((sum, view) => sum + view.shown.size, 0);
  }

  /** With several namespaces, the oldest of those that have one. */
  get resourceVersion(): string | undefined {
    const [first, ...rest] = this.#views.all.map((view) => view.resourceVersion).filter(Boolean);
    return (
      first && rest.reduce((oldest, other) => (compareVersions(other, oldest) === -1 ? other : oldest), first)
    );
  }

  get columns(): readonly Column[] | undefined {
    return this.#views.all.find((view) => view.columns)?.columns;
  }

  on(name: ListenerName, listener: (value: never) => void): () => void {
    choice(name ?? null, "name", LISTENER_NAMES);
    expect(typeof listener === "function", "listener", "a function");
    if (name === "status" && !isNews(this.status, this.#told)) this.#listeners.refreshStatus(this.status);
    return this.#listeners.add(name, listener, this.#replay());
  }

  /** React's `useSyncExternalStore` calls it with no `this`. */
  readonly subscribe = (run: (value: WatchValue) => void): (() => void) => {
    expect(typeof run === "function", "run", "a function");
    return this.#listeners.add("value", run);
  };

  [Symbol.asyncIterator](): AsyncIterator<WatchEvent> {
    return this.#listeners.iterate(this.#replay());
  }

  list(): readonly KubeObject[] {
    return objectsOf(this.entries());
  }

  /** A copy, so that a caller who sorts it in place harms nobody else. */
  entries(): readonly CacheEntry[] {
    this.#entries ??= this.#sorted();
    return this.#entries;
  }

  get(name: string, namespace?: string): KubeObject | undefined {
    expect(isName(name), "name", "an object's name");
    expect(namespace === undefined || typeof namespace === "string", "namespace", "a string");
    const { namespaces } = this.#plan;
    const isNamespaced =
      this.#views.target?.namespaced ?? this.#views.all.some((view) => view.shown.namespaced);
    const scope = (isNamespaced && (namespace || (namespaces.length === 1 && namespaces[0]))) || "";
    expect(
      !isNamespaced || scope !== "" || namespaces.length === 0,
      "namespace",
      "given to `get`, as this watch spans several",
    );
    return this.#views.find(scope)?.shown.get(scope, name)?.object;
  }

  async reached(written: unknown, options?: unknown): Promise<void> {
    const signal = readSignal(fields(options, "options", ["signal"]).signal);
    const write = readWrite(written);
    if (this.#end) throw this.#end.error;
    return this.#waits.add(write, signal);
  }

  snapshot(): Uint8Array {
    return this.#views.snapshot();
  }

  setFilter(filter: Filter | undefined): void {
    this.#filter = callback(filter ?? undefined, "filter");
    this.#refresh();
  }

  pause(): void {
    this.#setPaused(true);
  }

  resume(): void {
    this.#setPaused(false);
  }

  readonly retry = (): void => {
    if (!this.#end) this.#views.retry();
  };

  readonly stop = (): void => {
    if (this.#end?.status.state === "stopped") return;
    const { label, signal } = this.#plan;
    const when = this.#readiness.isReady ? "" : " before it was ready";
    const stopped = new KubetideError("stopped", `${label}: the watch was stopped${when}.`, {
      resource: label,
      retrying: false,
    });
    const { lastContact, loaded } = this.status;
    this.#finish(makeStatus("stopped", { lastContact, loaded }), stopped);
    signal?.removeEventListener("abort", this.stop);
    this.update();
  };

  /** Something has happened: settles what is due, and tells the listeners. */
  update(): void {
    this.#nextUpdate.cancel();
    const { status } = this;
    if (status.state === "failed" && status.error && !this.#end) this.#finish(status, status.error);
    const becameReady = !this.#views.lookup && !this.#end && this.#readiness.check(this.#views.all);
    if (becameReady || isNews(status, this.#told)) this.#tellStatus();
    if (becameReady) this.#listeners.flushBatches();
    else this.#listeners.flush();
    this.#waits.check();
  }

  #asOwner(): ViewsOwner {
    const passes = (entry: CacheEntry): boolean => this.#passes(entry);
    return {
      ...this.#services,
      plan: this.#plan,
      isFrozen: () => this.#isPaused || this.#end !== undefined,
      filter: () => this.#filter && passes,
      changed: (diff, isFirstState) => this.#changed(diff, isFirstState),
      flush: () => this.#listeners.flushEvents(),
      explain: ({ cause, httpStatus, detail, thrown, retrying }, { namespace, content }) => {
        const subject = {
          ...this.#views.target,
          namespace,
          resource: this.#plan.label,
          polls: !!this.#plan.pollMs,
          hasListed: content !== "partial",
        };
        return explain(
          new Fault(cause, httpStatus, detail, thrown),
          subject,
          this.#services.settings,
          retrying,
        );
      },
      progressed: (view, errors) => {
        const status = this.#views.statusOf(view, this.#isPaused);
        for (const error of errors) this.#failed(error, view, status.retryAt);
        this.#progressed(view, status);
      },
      changedAll: (errors) => {
        for (const error of errors) this.#failed(error, undefined, this.#views.lookup?.progress.retryAt);
        this.#waits.askAgain();
        this.update();
      },
    };
  }

  /** One namespace has moved on. Unless that is news, the cost must not grow with the number of namespaces. */
  #progressed(view: View, status: WatchStatus): void {
    const told = this.#told.namespaces?.[view.namespace] ?? this.#told;
    const isLoading = this.#told.state !== "live" && status.loaded !== told.loaded;
    if (isLoading && !this.#end) this.#progressTimer ??= setTimeout(() => this.#tellProgress(), PROGRESS_MS);
    const mayBeNews = this.#readiness.isDue(view) || isNews(status, told);
    const isCheap = this.#views.all.length <= MANY_NAMESPACES;
    if (mayBeNews && (isCheap || this.#told.state === "live")) this.update();
    else {
      if (mayBeNews && !this.#end) this.#nextUpdate.request();
      this.#listeners.flush();
      this.#waits.check();
    }
  }

  /** With no view, it is the lookup that failed. */
  #failed(error: KubetideError, view: View | undefined, retryAt: number | undefined): void {
    if (this.#end) return;
    const wait = retryAt === undefined ? "" : ` Retrying in ${retryAt - Date.now()} ms.`;
    this.#log(error.retrying ? "warn" : "error", error.message + wait);
    if (view && error.code === "not-found") void this.#views.resolveAgain(view);
    if (this.#readiness.settle && isRefusal(error)) {
      if (!view) this.#readiness.settle(error);
      else if (!this.#plan.requireAll) this.#readiness.refusals.set(view, error);
      else return void this.#failWhole(error);
    }
    if (!this.#isPaused || !this.#readiness.isReady) this.#listeners.queueError(error);
  }

  #failWhole(refusal: KubetideError): void {
    const error = new KubetideError(refusal.code, refusal.message, { ...refusal, retrying: false });
    if ("cause" in refusal) Object.defineProperty(error, "cause", { value: refusal.cause });
    this.#finish(makeStatus("failed", { error, reason: errorReason(error), attempt: 1 }), error);
    this.#listeners.queueError(error);
    this.update();
  }

  #changed(diff: Diff, isFirstState: boolean): void {
    this.#entries = undefined;
    this.#listeners.queueValue();
    if (isFirstState && !this.#plan.initial) return;
    this.#services.settings.log?.("debug", this.#plan.label, describe(diff));
    this.#listeners.queueChange(diff, isFirstState);
  }

  #passes(entry: CacheEntry): boolean {
    try {
      return !this.#filter || !!this.#filter(entry.object as never);
    } catch (error) {
      reportThrown(error);
      this.#log("error", `the filter threw on ${entry.name}, which is left out`);
      return false;
    }
  }

  #sorted(): CacheEntry[] {
    return ([] as CacheEntry[]).concat(...this.#views.all.map((view) => view.shown.sorted()));
  }

  /** What a listener that is added now must first hear of. */
  #replay(): (() => readonly CacheEntry[]) | undefined {
    return this.#plan.initial && !this.#isNew && this.#end?.status.state !== "stopped"
      ? () => this.#sorted()
      : undefined;
  }

  #currentValue(): WatchValue {
    const { columns, status } = this;
    this.#value = toValue(
      { entries: this.entries(), columns, status, ready: this.#readiness.isReady },
      this.#value,
    );
    return this.#value;
  }

  #setPaused(isPaused: boolean): void {
    if (this.#isPaused === isPaused) return;
    this.#isPaused = isPaused;
    this.#refresh();
  }

  #refresh(): void {
    if (this.#end) return;
    for (const view of this.#views.all) view.refresh();
    this.update();
  }

  #tellProgress(): void {
    this.#progressTimer = undefined;
    const { state, loaded } = this.status;
    if (state !== "live" && loaded !== this.#told.loaded) this.#tellStatus();
    this.update();
  }

  #tellStatus(): void {
    clearTimeout(this.#progressTimer);
    this.#progressTimer = undefined;
    this.#told = this.status;
    this.#listeners.queueStatus(this.#told);
    this.#services.statusChanged(this);
  }

  #finish(status: WatchStatus, error: KubetideError): void {
    const names = this.#plan.isList && !status.namespaces ? this.#plan.namespaces : undefined;
    const namespaces = names && Object.fromEntries(names.map((name) => [name, status]));
    this.#end = { status: namespaces ? { ...status, namespaces } : status, error };
    this.#views.close(status.state === "stopped");
    this.#readiness.settle?.(error);
    this.#waits.rejectAll(error);
  }

  #log(level: "warn" | "error", message: string): void {
    this.#services.settings.log?.(level, this.#plan.label, message);
  }
}

function describe({ before, after }: Diff): string {
  const { namespace, name } = (after ?? before) as CacheEntry;
  const type = !after ? "DELETED" : before?.uid === after.uid ? "MODIFIED" : "ADDED";
  return `${type} ${namespace ? `${namespace}/` : ""}${name}`;
}
