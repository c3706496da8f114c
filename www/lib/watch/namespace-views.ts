import type { Kinds } from "../discovery/discovery.js";
import { resolveAmong, resolveAtOnce, type Target, targetKey } from "../discovery/resolve.js";
import type { KubetideError } from "../errors/error.js";
import { accessRefusal } from "../errors/fault.js";
import { explain } from "../errors/words.js";
import type { Urgency } from "../live/retrier.js";
import { soon } from "../live/scheduler.js";
import { combinedStatus, deriveStatus, type Facts } from "../live/status.js";
import type { WatchPlan } from "../options/watch.js";
import type { Storage } from "../persist/storage.js";
import type { Failure } from "../source/change.js";
import type { EarlyRequests } from "../source/early.js";
import { hasCoreLoaded } from "../source/instance.js";
import { readSnapshot, writeSnapshot } from "../store/snapshot.js";
import type { WatchStatus } from "../types.js";
import type { FeedPool } from "./feed-pool.js";
import { Lookup, type LookupServices } from "./lookup.js";
import { type Presentation, View, type ViewReader } from "./view.js";

export interface ViewServices extends LookupServices {
  readonly feeds: FeedPool;
  readonly storage: Storage | undefined;
  readonly early: EarlyRequests;
}

/** Where the news of all the views goes. */
export interface ViewsReader extends Omit<ViewReader, "progressed"> {
  /** With no view, it is the lookup that has moved on, and any view may have changed. */
  progressed(view: View | undefined, errors: readonly KubetideError[]): void;
}

/** A watch's views, one for each namespace: it finds the kind, restores what was saved, and joins the feeds. */
export class NamespaceViews {
  /** In the order of their namespaces. */
  all: readonly View[] = [];
  target: Target | undefined;
  /** Present until the views have joined their feeds. */
  lookup: Lookup | undefined;
  readonly #closing = new AbortController();
  /** The views show what `persist` stored. */
  #isFromStorage = false;
  /** For when the kind goes missing: each view's rounds of discovery. */
  readonly #nextKinds = new WeakMap<View, () => Promise<Kinds>>();
  /** Equal watches share a feed's failures. Each words them for itself, once. */
  readonly #errors = new WeakMap<Failure, KubetideError>();
  readonly #presentation: Presentation = { isFrozen: false, filter: undefined };

  constructor(
    private readonly plan: WatchPlan,
    private readonly services: ViewServices,
    private readonly reader: ViewsReader,
  ) {
    this.target = resolveAtOnce(plan.resource);
    this.#setNamespaces(this.#wantedNamespaces());
  }

  present(isPaused: boolean, filter: Presentation["filter"]): void {
    Object.assign(this.#presentation, { isFrozen: isPaused, filter });
    for (const view of this.all) view.refresh();
  }

  start(snapshot: Uint8Array | undefined): void {
    const loading = snapshot && this.#openSnapshot(snapshot) ? undefined : this.#loadStored();
    if (!snapshot && !loading && !hasCoreLoaded()) soon(() => this.#askEarly());
    this.lookup = new Lookup(
      this.plan,
      this.services,
      (target) => (loading ? void loading.then(() => this.#attach(target)) : this.#attach(target)),
      (error) => (loading ? void loading.then(() => this.#lookupFailed(error)) : this.#lookupFailed(error)),
    );
  }

  /** The view that would show an object of `namespace`. */
  find(namespace: string): View | undefined {
    return this.all.find((view) => view.namespace === "" || view.namespace === namespace);
  }

  statusOf(view: View | undefined): WatchStatus {
    const { settings, clock } = this.services;
    const facts = this.#factsOf(view);
    const lookup = this.lookup && {
      progress: { ...facts.progress, ...this.lookup.progress },
      error: this.lookup.error,
    };
    const own = { isPaused: this.#presentation.isFrozen, pollMs: this.plan.pollMs };
    return deriveStatus({ ...facts, ...lookup, ...own, staleAfterMs: settings.staleAfterMs }, clock.now());
  }

  status(): WatchStatus {
    const { isList, namespaces } = this.plan;
    if (!isList) return this.statusOf(this.all[0]);
    const parts = new Map(this.all.map((view) => [view.namespace, this.statusOf(view)]));
    const whole = parts.size > 0 ? combinedStatus([...parts.values()]) : this.statusOf(undefined);
    return {
      ...whole,
      namespaces: Object.fromEntries(namespaces.map((name) => [name, parts.get(name) ?? whole])),
    };
  }

  snapshot(): Uint8Array {
    const saved = this.all.map((view) => view.store.save(view.namespace));
    return writeSnapshot(this.#queryName(this.plan.namespaces), saved);
  }

  skipWait(urgency: Urgency): void {
    this.lookup?.skipWait(urgency);
    for (const view of this.all) view.feed?.send(urgency === "asked" ? "retry" : "wake");
  }

  close(mayLinger: boolean): void {
    this.#presentation.isFrozen = true;
    this.#closing.abort();
    this.lookup?.cancel();
    for (const view of this.all) view.detach(mayLinger);
  }

  get #isClosed(): boolean {
    return this.#closing.signal.aborted;
  }

  /** Sends the first requests without waiting for the wasm, unless another tab may have their answers. */
  #askEarly(): void {
    const { target, plan } = this;
    const { settings, early } = this.services;
    if (!target || !settings.url || settings.share || this.#presentation.isFrozen) return;
    for (const { namespace } of this.all) early.send({ ...plan, target, namespace }, this.#closing.signal);
  }

  /** With no view, as for `namespace: []`, there is nothing to be behind on. */
  #factsOf(view: View | undefined): Omit<Facts, "staleAfterMs"> {
    if (!view) return { progress: { state: "live", attempt: 0, loaded: 0 } };
    const { progress, failure } = (view.feed ?? view).store;
    return {
      progress: { ...progress, lastContact: progress.lastContact ?? view.store.progress.lastContact },
      error: failure && this.#explain(failure, view),
      hasState: view.content !== "partial",
      restoredAt: view.content === "restored" ? view.restoredAt : undefined,
      isInterrupted: view.feed?.isInterrupted,
    };
  }

  #explain(failure: Failure, { namespace, content }: View): KubetideError {
    const { label: resource, pollMs } = this.plan;
    const subject = {
      ...this.target,
      namespace,
      resource,
      polls: !!pollMs,
      hasListed: content !== "partial",
    };
    const error =
      this.#errors.get(failure) ?? explain(failure, subject, this.services.settings, failure.retrying);
    this.#errors.set(failure, error);
    return error;
  }

  readonly #progressed = (view: View, failures: readonly Failure[]): void => {
    const errors = failures.map((failure) => this.#explain(failure, view));
    if (errors.some(({ code }) => code === "not-found")) void this.#resolveAgain(view);
    this.reader.progressed(view, errors);
  };

  /** A kind that has gone may come back at another version. */
  async #resolveAgain(view: View): Promise<void> {
    const { plan } = this;
    if (typeof plan.resource !== "string") return;
    const target = await this.#nextKinds
      .get(view)?.()
      .then((kinds) => resolveAmong(plan, kinds))
      .catch(() => undefined);
    const identity = (of: Target | undefined): string | undefined =>
      of && `${targetKey(of)} ${of.namespaced}`;
    if (target && identity(target) !== identity(this.target)) this.#attach(target);
  }

  /** Like kubectl, a cluster-wide kind ignores the namespace. An empty list still watches nothing. */
  #wantedNamespaces(): readonly string[] {
    const { namespaces } = this.plan;
    return this.target?.namespaced === false && namespaces.length > 0 ? [""] : namespaces;
  }

  #setNamespaces(namespaces: readonly string[]): void {
    if (JSON.stringify(namespaces) === JSON.stringify(this.all.map((view) => view.namespace))) return;
    for (const view of this.all) {
      view.detach(false);
      for (const before of view.shown.values()) this.reader.changed({ before, after: undefined }, false);
    }
    const reader = { ...this.reader, progressed: this.#progressed };
    this.all = namespaces.map(
      (namespace) => new View(namespace, this.plan, this.#presentation, this.services.feeds, reader),
    );
  }

  /** Names the query in both stored formats. It has no host or port, since a proxy may be back on another. */
  #queryName(namespaces: readonly string[]): string {
    const { resource, label, selection, limit } = this.plan;
    const { labelSelector, fieldSelector, form, select = null, managedFields } = selection;
    const target = resolveAtOnce(resource);
    const path = this.services.settings.url.replace(/^[^/]*\/\/[^/]*/, "");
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
      // A cut list must never be resumed as a whole one.
      ...(limit ? [limit] : []),
    ]);
  }

  /** Tells whether it could be used. */
  #openSnapshot(bytes: Uint8Array): boolean {
    const { plan } = this;
    const { settings, clock } = this.services;
    const saved = readSnapshot(this.#queryName(plan.namespaces), plan.namespaces, bytes);
    if (typeof saved === "string") {
      settings.log?.("warn", plan.label, `ignored the snapshot in \`from\`: ${saved}`);
      return false;
    }
    this.#setNamespaces(saved.map((scope) => scope.namespace));
    for (const [index, view] of this.all.entries()) view.restore(saved[index], clock.now());
    return true;
  }

  #loadStored(): Promise<unknown> | undefined {
    const { storage, feeds, clock } = this.services;
    if (!storage || isSecret(this.target)) return undefined;
    const load = async (view: View): Promise<void> => {
      const name = this.#queryName([view.namespace]);
      const saved = feeds.holds(name) ? undefined : await storage.load(name);
      if (!saved || this.#isClosed) return;
      this.#isFromStorage = true;
      view.restore(saved, clock.now());
      this.reader.progressed(view, []);
    };
    return Promise.all(this.all.map(load));
  }

  #lookupFailed(error: KubetideError): void {
    if (this.#isClosed) return;
    const { storage, clock } = this.services;
    if (storage && this.#isFromStorage && error.fault && accessRefusal(error.fault)) {
      this.#isFromStorage = false;
      for (const view of this.all) {
        void storage.drop(this.#queryName([view.namespace]));
        view.restore(undefined, clock.now());
      }
    }
    this.reader.progressed(undefined, [error]);
  }

  #attach(target: Target): void {
    if (this.#isClosed) return;
    const { discovery, storage, clock } = this.services;
    const { selection, resyncMs, pollMs, onlyLists, limit } = this.plan;
    this.lookup = undefined;
    this.target = target;
    this.#setNamespaces(this.#wantedNamespaces());
    for (const view of this.all) {
      this.#nextKinds.set(view, discovery.follow());
      const feed = view.attach({ target, selection, resyncMs, pollMs, onlyLists, limit }, clock.now());
      if (storage && !isSecret(target)) feed.persistAs(this.#queryName([view.namespace]), storage);
    }
    // A feed that was running may be in trouble already.
    for (const view of this.all) if (view.feed?.store.failure) view.progressed([view.feed.store.failure]);
    this.reader.progressed(undefined, []);
  }
}

function isSecret(target: Target | undefined): boolean {
  return target?.group === "" && target.plural.toLowerCase() === "secrets";
}
