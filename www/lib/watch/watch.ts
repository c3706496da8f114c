import { isRefusal, KubetideError } from "../errors/error.js";
import { EVENT_NAMES, type EventName, EventQueue, type Replay } from "../events/event-queue.js";
import { FOLLOWED, type Followed } from "../live/followers.js";
import { dispose, Life } from "../live/life.js";
import { memoLast } from "../live/memo.js";
import { FrameTask, soon } from "../live/scheduler.js";
import { failedStatus, isNews } from "../live/status.js";
import { reportThrown } from "../live/subscribers.js";
import type { Members } from "../members.js";
import { callback, choice, expect, fields, isName, readSignal } from "../options/check.js";
import type { Filter, WatchPlan } from "../options/watch.js";
import { compareVersions } from "../source/instance.js";
import type { Diff } from "../store/diff.js";
import type { CacheEntry } from "../store/entry.js";
import type { Column, KubeObject, Watch, WatchEvent, WatchStatus, WatchValue } from "../types.js";
import { NamespaceViews, type ViewServices } from "./namespace-views.js";
import { readWrite, Waits } from "./reached.js";
import { createValue, objectsOf } from "./value.js";
import type { View } from "./view.js";

export interface WatchServices extends ViewServices {
  readonly members: Members;
}

/** How often listeners hear a growing `loaded`. */
const PROGRESS_MS = 100;
/** A watch of more namespaces than this, while it is not live, works out its status once a frame. */
const MANY_NAMESPACES = 20;

/** The public face of one watch. Changes and statuses come down from its views, and calls go up to them. */
export class WatchHandle implements Watch {
  readonly select: readonly (readonly string[])[] | undefined;
  readonly ready: Promise<void>;
  readonly subscribe: Watch["subscribe"];
  readonly retry: () => void;
  readonly stop: () => void;
  declare [Symbol.dispose]: () => void;
  readonly [FOLLOWED]: Followed = { followers: new Set(), isReady: () => this.#life.isReady };
  #filter: Filter | undefined;
  #isPaused = false;
  /** Until the first microtask no listener is late, so a snapshot's objects give no events. */
  #isNew = true;
  /** What `entries` gave last, until it changes. */
  #entries: readonly CacheEntry[] | undefined;
  /** What was refused before the watch was ready: a view, or with no view the lookup of the kind. */
  readonly #refusals = new Map<View | undefined, KubetideError>();
  #cancelProgress: (() => void) | undefined;
  readonly #nextUpdate = new FrameTask(() => this.#update());

  readonly #life: Life<WatchValue>;
  readonly #views: NamespaceViews;
  readonly #events: EventQueue;
  readonly #waits: Waits;
  readonly #plan: WatchPlan;
  readonly #services: WatchServices;

  constructor({ from, ...plan }: WatchPlan, services: WatchServices) {
    this.#plan = plan;
    this.#services = services;
    this.#filter = plan.filter;
    this.select = plan.selection.select;
    const listenerThrew = (error: unknown): void => {
      reportThrown(error);
      this.#log("error", `a listener threw: ${error instanceof Error ? error.message : ""}`);
    };
    const value = memoLast(createValue);
    this.#life = new Life({
      name: { resource: plan.label, noun: "watch" },
      status: () => this.#views.status(),
      readiness: () => this.#readiness(),
      value: (status, ready) => value(this.entries(), this.columns, status, ready),
      retry: (urgency) => this.#views.skipWait(urgency),
      release: (status, error) => this.#release(status, error),
      tellData: () => this.#events.tellNext(),
      announcing: ({ state }, becameReady) => {
        this.#stopProgress();
        if (becameReady || state === "live") this.#events.releaseBatches();
      },
      isHeardElsewhere: () => !plan.optional && services.members.isHeard,
      listenerThrew,
    });
    ({ ready: this.ready, subscribe: this.subscribe, retry: this.retry, stop: this.stop } = this.#life);
    this[dispose] = this.stop;
    this.#events = new EventQueue(this.#tellBatches, plan.batchMs, listenerThrew);
    this.#waits = new Waits(() => this.#views.all, this.#tellBatches, services.clock);
    this.#views = new NamespaceViews(plan, services, {
      changed: (diff, isFirstState) => this.#changed(diff, isFirstState),
      // It is called for every object, and most have no listener.
      flush: () => this.#events.hasEvents && this.#life.flush(),
      progressed: (view, errors) => this.#progressed(view, errors),
    });
    this.#present();
    this.#views.start(from);
    soon(() => {
      this.#isNew = false;
    });
    this.#life.start(plan.signal);
    services.members.add(this.#life, plan.optional ? undefined : this);
  }

  /** Vue makes no proxy of an object with a tag of its own. A proxy would have no private fields. */
  get [Symbol.toStringTag](): string {
    return "Watch";
  }

  get status(): WatchStatus {
    return this.#life.status;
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

  on(name: EventName | "status" | "error", listener: (value: never) => void): () => void {
    choice(name ?? null, "name", [...EVENT_NAMES, "status", "error"]);
    if (name === "status") return this.#life.onStatus(listener as (status: WatchStatus) => void);
    if (name === "error") return this.#life.onError(listener as (error: KubetideError) => void);
    soon(this.#life.flush);
    return this.#events.add(name, listener, this.#replay());
  }

  [Symbol.asyncIterator](): AsyncIterator<WatchEvent> {
    soon(this.#life.flush);
    return this.#events.iterate(this.#replay());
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
    if (this.#life.end) throw this.#life.end.error;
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

  #setPaused(isPaused: boolean): void {
    if (this.#isPaused === isPaused) return;
    this.#isPaused = isPaused;
    this.#refresh();
  }

  #refresh(): void {
    if (this.#life.end) return;
    this.#present();
    this.#update();
  }

  #present(): void {
    this.#views.present(this.#isPaused, this.#filter && this.#passes);
  }

  readonly #passes = (entry: CacheEntry): boolean => {
    try {
      return !this.#filter || !!this.#filter(entry.object as never);
    } catch (error) {
      reportThrown(error);
      this.#log("error", `the filter threw on ${entry.name}, which is left out`);
      return false;
    }
  };

  #changed(diff: Diff, isFirstState: boolean): void {
    this.#entries = undefined;
    const { followers } = this[FOLLOWED];
    for (const follower of followers) follower.changed(diff, isFirstState);
    if (this.#life.hasSubscribers || followers.size > 0) this.#events.requestFrame();
    if (isFirstState && !this.#plan.initial) return;
    this.#services.settings.log?.("debug", this.#plan.label, describe(diff));
    this.#events.queueChange(diff, isFirstState);
  }

  /** One view has moved on or, with no view, the lookup of the kind. */
  #progressed(view: View | undefined, errors: readonly KubetideError[]): void {
    const status = this.#views.statusOf(view);
    for (const error of errors) this.#failed(error, view, status.retryAt);
    if (!view) this.#waits.askAgain();
    // Unless this is news, the cost must not grow with the number of namespaces.
    const { told: whole, end, isReady } = this.#life;
    const told = whole.namespaces?.[view?.namespace ?? ""] ?? whole;
    if (whole.state !== "live" && status.loaded !== told.loaded && !end)
      this.#cancelProgress ??= this.#services.clock.after(Math.max(PROGRESS_MS, this.#plan.batchMs), () =>
        this.#tellProgress(),
      );
    const mayBeNews = isNews(status, told) || (!isReady && this.#hasAnswered(view));
    const isCheap = this.#views.all.length <= MANY_NAMESPACES;
    if (!view || (mayBeNews && (isCheap || whole.state === "live"))) this.#update();
    else {
      if (mayBeNews && !end) this.#nextUpdate.request();
      this.#life.flush();
      this.#waits.check();
    }
  }

  #failed(error: KubetideError, view: View | undefined, retryAt: number | undefined): void {
    const life = this.#life;
    if (life.end) return;
    const wait = retryAt === undefined ? "" : ` Retrying in ${retryAt - this.#services.clock.now()} ms.`;
    this.#log(error.retrying ? "warn" : "error", error.message + wait);
    const isFirstRefusal = !life.isSettled && isRefusal(error);
    if (isFirstRefusal && view && this.#plan.requireAll) {
      const final = new KubetideError(error.code, error.message, {
        ...error,
        fault: error.fault,
        retrying: false,
      });
      life.queueError(final);
      life.fail(failedStatus(final));
      return;
    }
    if (isFirstRefusal) this.#refusals.set(view, error);
    if (!this.#isPaused || !life.isReady) life.queueError(error);
  }

  #hasAnswered(view: View | undefined): boolean {
    return view?.content === "synced" || this.#refusals.has(view);
  }

  /** Each namespace must have delivered a full state or been refused, and one at least delivered. */
  #readiness(): boolean | KubetideError {
    const { all, lookup } = this.#views;
    if (lookup) return this.#refusals.get(undefined) ?? false;
    if (!all.every((view) => this.#hasAnswered(view))) return false;
    const [refusal = true] = this.#refusals.values();
    return all.length === 0 || all.some((view) => view.content === "synced") || refusal;
  }

  #update(alwaysTell = false): void {
    this.#nextUpdate.cancel();
    const { status } = this;
    if (status.state === "failed") this.#life.fail(status);
    this.#life.update(alwaysTell);
    this.#waits.check();
  }

  readonly #tellBatches = (): void => {
    this.#events.releaseBatches();
    this.#life.queueValue();
    this.#life.flush();
    for (const follower of this[FOLLOWED].followers) follower.batchEnded();
  };

  #tellProgress(): void {
    this.#stopProgress();
    const { state, loaded } = this.status;
    this.#update(state !== "live" && loaded !== this.#life.told.loaded);
  }

  #stopProgress(): void {
    this.#cancelProgress?.();
    this.#cancelProgress = undefined;
  }

  #release(status: WatchStatus, error: KubetideError): void {
    const isStopped = status.state === "stopped";
    this.#nextUpdate.cancel();
    this.#views.close(isStopped);
    this.#events.end(isStopped ? undefined : error);
    this.#waits.rejectAll(error);
  }

  #sorted(): CacheEntry[] {
    return ([] as CacheEntry[]).concat(...this.#views.all.map((view) => view.shown.sorted()));
  }

  #replay(): Replay {
    const isWanted = this.#plan.initial && !this.#isNew && this.#life.end?.status.state !== "stopped";
    return isWanted ? () => this.#sorted() : undefined;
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
