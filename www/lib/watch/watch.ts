import { Collection } from "../cache/collection.js";
import { readSnapshot, type Saved, writeSnapshot } from "../cache/snapshot.js";
import { resolveAmong, resolveAtOnce, type Target, targetKey } from "../discovery/resolve.js";
import { KubetideError } from "../error.js";
import { LISTENER_NAMES, type ListenerName } from "../events/listeners.js";
import { isRefusal } from "../fault.js";
import { callback, choice, expect, isName } from "../options/check.js";
import type { Filter, WatchPlan } from "../options/watch.js";
import type { Column, Entry, KubeObject, Watch, WatchEvent, WatchStatus } from "../types.js";
import { Lookup, type Services } from "./lookup.js";
import { Scope } from "./scope.js";
import { combine, isNews, isSame, makeStatus } from "./status.js";
import { View } from "./view.js";

/** How often listeners hear a growing `loaded`. */
const PROGRESS_MS = 100;
/** Where there is no `Symbol.dispose`, compilers of `using` look for this one. */
const dispose: typeof Symbol.dispose = Symbol.dispose ?? (Symbol.for("Symbol.dispose") as never);

/** The public face of one watch: its life, its status and `ready`. */
export class WatchHandle implements Watch {
  readonly ready: Promise<void>;
  declare [Symbol.dispose]: () => void;
  #settle: ((error?: KubetideError) => void) | undefined;
  #scopes: Scope[];
  #target: Target | undefined;
  #lookup: Lookup | undefined;
  /** Set for good when the watch fails as a whole, or stops. */
  #end: WatchStatus | undefined;
  #paused = false;
  /** Until the first microtask no listener is late, so a snapshot's objects give no events. */
  #fresh = true;
  #status: WatchStatus = makeStatus("connecting");
  #told: WatchStatus;
  #progressTimer: ReturnType<typeof setTimeout> | undefined;
  readonly #view: View;
  readonly #plan: WatchPlan;
  readonly #services: Services;
  readonly #onEnd: () => void;

  constructor(plan: WatchPlan, services: Services, onEnd: () => void) {
    this.#plan = { ...plan, from: undefined };
    this.#services = services;
    this.#onEnd = onEnd;
    this[dispose] = this.stop;
    this.ready = new Promise((resolve, reject) => {
      this.#settle = (error) => (error ? reject(error) : resolve());
    });
    this.ready.catch(() => {});
    this.#target = resolveAtOnce(plan.resource);
    this.#view = new View(this.#plan, services.settings, this.#status);
    const saved = plan.from && this.#restore(plan.from);
    this.#scopes =
      saved?.map((one) => this.#scope(one.namespace, one)) ??
      this.#wantedScopes().map((name) => this.#scope(name));
    this.#lookup = new Lookup(
      this.#plan,
      services,
      (target) => this.#attach(target),
      (error) => this.#lookupFailed(error),
    );
    this.#told = this.status;
    this.#view.listeners.status(this.#told);
    void Promise.resolve().then(() => {
      this.#fresh = false;
    });
    plan.signal?.addEventListener("abort", this.stop);
  }

  get status(): WatchStatus {
    const status = this.#computeStatus();
    if (!isSame(status, this.#status)) this.#status = status;
    return this.#status;
  }

  get size(): number {
    return this.#view.cache.size;
  }

  /** With several namespaces, the oldest of those that have one. */
  get resourceVersion(): string | undefined {
    const versions = this.#scopes.map((scope) => scope.resourceVersion).filter(Boolean);
    return versions.sort((a, b) => a.length - b.length || (a < b ? -1 : 1))[0];
  }

  get columns(): readonly Column[] | undefined {
    return this.#scopes.find((scope) => scope.columns)?.columns;
  }

  on(name: ListenerName, listener: (value: never) => void): () => void {
    choice(name ?? null, "name", LISTENER_NAMES);
    expect(typeof listener === "function", "listener", "a function");
    if (name === "status" && !isNews(this.status, this.#told)) this.#view.listeners.refresh(this.status);
    return this.#view.listeners.add(name, listener, this.#replays());
  }

  [Symbol.asyncIterator](): AsyncIterator<WatchEvent> {
    return this.#view.listeners.iterate(this.#replays());
  }

  list(): readonly KubeObject[] {
    return this.#view.objects();
  }

  entries(): readonly Entry[] {
    return this.#view.entries();
  }

  get(name: string, namespace?: string): KubeObject | undefined {
    expect(isName(name), "name", "an object's name");
    expect(namespace === undefined || typeof namespace === "string", "namespace", "a string");
    const { cache } = this.#view;
    const { namespaces } = this.#plan;
    const namespaced = this.#target?.namespaced ?? cache.namespaced;
    const scope = namespace || (namespaces.length === 1 ? namespaces[0] : "") || "";
    expect(
      !namespaced || scope !== "" || namespaces.length === 0,
      "namespace",
      "given to `get`, as this watch spans several",
    );
    return cache.get(namespaced ? scope : "", name)?.object;
  }

  snapshot(): Uint8Array {
    return writeSnapshot(
      this.#snapshotQuery(),
      this.#scopes.map((scope) => scope.save()),
    );
  }

  setFilter(filter: Filter | undefined): void {
    this.#view.filter = callback(filter ?? undefined, "filter");
    this.#refresh(true);
  }

  pause(): void {
    this.#setPaused(true);
  }

  resume(): void {
    this.#setPaused(false);
  }

  readonly retry = (): void => {
    if (this.#end) return;
    this.#lookup?.retry();
    for (const scope of this.#scopes) scope.feed?.send("retry");
  };

  readonly stop = (): void => {
    if (this.#end?.state === "stopped") return;
    const { label } = this.#plan;
    const stopped = new KubetideError("stopped", `${label}: the watch was stopped before it was ready.`, {
      resource: label,
      retrying: false,
    });
    const { lastContact, loaded } = this.status;
    this.#finish(makeStatus("stopped", { lastContact, loaded }), stopped);
    this.#plan.signal?.removeEventListener("abort", this.stop);
    this.#onEnd();
    this.#update();
  };

  #replays(): boolean {
    return this.#plan.initial && !this.#fresh && this.#end?.state !== "stopped";
  }

  #scope(namespace: string, saved?: Saved): Scope {
    return new Scope(namespace, this.#view, this.#services.feeds, (error) => this.#update(error), saved);
  }

  /** Like kubectl, a cluster-wide kind ignores the namespace. An empty list still watches nothing. */
  #wantedScopes(): readonly string[] {
    const { namespaces } = this.#plan;
    return this.#target?.namespaced === false && namespaces.length > 0 ? [""] : namespaces;
  }

  /** The host and port are left out: a proxy may be back on another. A check catches another cluster. */
  #snapshotQuery(): string {
    const { resource, label, namespaces, selection } = this.#plan;
    const { labelSelector, fieldSelector, form, select = null, managedFields } = selection;
    const target = resolveAtOnce(resource);
    const path = this.#services.settings.url.replace(/^[^/]*\/\/[^/]*/, "");
    const name = target ? targetKey(target) : label.toLowerCase();
    return JSON.stringify([
      path,
      name,
      namespaces,
      labelSelector,
      fieldSelector,
      form,
      select,
      managedFields,
    ]);
  }

  #restore(from: Uint8Array): Saved[] | undefined {
    const saved = readSnapshot(this.#snapshotQuery(), from);
    if (typeof saved !== "string") return saved;
    this.#services.settings.log?.("warn", this.#plan.label, `ignored the snapshot in \`from\`: ${saved}`);
    return undefined;
  }

  #attach(target: Target): void {
    const { selection, resyncMs, label } = this.#plan;
    this.#lookup = undefined;
    this.#target = target;
    const wanted = this.#wantedScopes();
    if (JSON.stringify(wanted) !== JSON.stringify(this.#scopes.map((scope) => scope.namespace))) {
      for (const scope of this.#scopes) scope.detach(false);
      this.#scopes = wanted.map((name) => this.#scope(name));
      this.#view.showAll(false, "", new Collection());
    }
    if (this.#end) return;
    for (const scope of this.#scopes) scope.nextKinds = this.#services.discovery.follow();
    for (const scope of this.#scopes) scope.attach({ target, selection, resyncMs }, label);
    for (const scope of this.#scopes) scope.progressed(scope.feed?.status.error);
    this.#update();
  }

  /** A kind that has gone may come back at another version. */
  async #resolveAgain(namespace: string): Promise<void> {
    const { resource } = this.#plan;
    const scope = this.#scopes.find((one) => one.namespace === namespace);
    if (typeof resource !== "string" || !scope?.nextKinds) return;
    const target = await scope
      .nextKinds()
      .then((kinds) => resolveAmong(resource, kinds))
      .catch(() => undefined);
    const identity = (of: Target | undefined): string | undefined =>
      of && `${targetKey(of)} ${of.namespaced}`;
    if (target && !this.#end && identity(target) !== identity(this.#target)) this.#attach(target);
  }

  #lookupFailed(error: KubetideError): void {
    if (isRefusal(error)) this.#settleReady(error);
    this.#update(error);
  }

  #setPaused(paused: boolean): void {
    if (this.#end || this.#paused === paused) return;
    this.#paused = this.#view.frozen = paused;
    this.#refresh(false);
  }

  #refresh(now: boolean): void {
    if (this.#end) return;
    for (const scope of this.#scopes) scope.invalidate();
    const catchUp = (): void => {
      for (const scope of this.#scopes) scope.catchUp(now);
      this.#update();
    };
    if (this.#view.listeners.busy) void Promise.resolve().then(catchUp);
    else catchUp();
  }

  #computeStatus(): WatchStatus {
    if (this.#end) return this.#end;
    const { several, namespaces } = this.#plan;
    const statusOf = (scope: Scope | undefined): WatchStatus => {
      const own = scope?.status ?? makeStatus("live");
      const lookup = this.#lookup?.status;
      const { loaded, lastContact } = own;
      if (this.#paused && own.state !== "failed") return makeStatus("paused", { loaded, lastContact });
      if (!lookup) return own;
      return makeStatus(lookup.state === "failed" || !scope ? lookup.state : own.state, {
        ...lookup,
        loaded,
        lastContact,
      });
    };
    if (!several) return statusOf(this.#scopes[0]);
    const parts = new Map(this.#scopes.map((scope) => [scope.namespace, statusOf(scope)]));
    const whole = parts.size > 0 ? combine([...parts.values()]) : statusOf(undefined);
    const byName = namespaces.map((name) => [name, parts.get(name) ?? whole]);
    return { ...whole, namespaces: Object.fromEntries(byName) };
  }

  /** Something has happened: settles `ready` if it is due, and tells the listeners. */
  #update(cause?: KubetideError): void {
    const error = this.#end ? undefined : this.#judge(cause);
    const status = this.status;
    if (error) this.#view.listeners.error(error);
    if (status.state === "failed" && !this.#end && status.error) this.#finish(status, status.error);
    if (isNews(this.status, this.#told)) this.#tell();
    else if (status.state !== "live" && status.loaded !== this.#told.loaded && !this.#end) {
      this.#progressTimer ??= setTimeout(() => this.#tell(), PROGRESS_MS);
    }
  }

  /** Returns the error that listeners are to hear. */
  #judge(cause: KubetideError | undefined): KubetideError | undefined {
    if (this.#lookup) return cause;
    if (cause?.code === "not-found") void this.#resolveAgain(cause.namespace ?? "");
    if (!this.#settle) return this.#paused ? undefined : cause;
    const refusal = this.#scopes.find((scope) => scope.refusal)?.refusal;
    if (refusal && this.#plan.requireAll) {
      const error = new KubetideError(refusal.code, refusal.message, { ...refusal, retrying: false });
      if ("cause" in refusal) Object.defineProperty(error, "cause", { value: refusal.cause });
      this.#finish(makeStatus("failed", { error, attempt: 1 }), error);
      return error;
    }
    if (this.#scopes.every((scope) => scope.delivered || scope.refusal)) {
      this.#view.listeners.flushBatches();
      this.#settleReady(this.#scopes.some((scope) => scope.delivered) ? undefined : refusal);
    }
    return cause;
  }

  #tell(): void {
    clearTimeout(this.#progressTimer);
    this.#progressTimer = undefined;
    const { listeners } = this.#view;
    // Listeners have every change before they hear "live", and may change the status meanwhile.
    if (this.#end?.state !== "stopped") listeners.catchUp();
    if (this.status.state === "live") listeners.flushBatches();
    this.#told = this.status;
    listeners.status(this.#told);
  }

  #settleReady(error: KubetideError | undefined): void {
    this.#settle?.(error);
    this.#settle = undefined;
  }

  #finish(status: WatchStatus, reason: KubetideError): void {
    const names = this.#plan.several && !status.namespaces ? this.#plan.namespaces : undefined;
    this.#end = names
      ? { ...status, namespaces: Object.fromEntries(names.map((name) => [name, status])) }
      : status;
    this.#view.frozen = true;
    this.#lookup?.cancel();
    for (const scope of this.#scopes) scope.detach(status.state === "stopped");
    this.#settleReady(reason);
  }
}
