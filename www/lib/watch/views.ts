import type { Kinds } from "../discovery/discovery.js";
import { resolveAmong, resolveAtOnce, type Target, targetKey } from "../discovery/resolve.js";
import type { KubetideError } from "../error.js";
import type { Storage } from "../persist/storage.js";
import { readSnapshot, writeSnapshot } from "../store/snapshot.js";
import type { WatchStatus } from "../types.js";
import { Lookup, type LookupServices } from "./lookup.js";
import { combineNamespaces, deriveStatus } from "./status.js";
import { View, type ViewOwner } from "./view.js";

export interface ViewsOwner extends ViewOwner, LookupServices {
  readonly storage: Storage | undefined;
  /** Any view may have changed. */
  changedAll(errors: readonly KubetideError[]): void;
}

/** A watch's views, one for each namespace: it finds the kind, restores what was saved, and joins the feeds. */
export class Views {
  /** In the order of their namespaces. */
  all: readonly View[] = [];
  target: Target | undefined;
  /** Present until the views have joined their feeds. */
  lookup: Lookup | undefined;
  #isClosed = false;
  /** The views show what `persist` stored. */
  #isFromStorage = false;
  /** For when the kind goes missing: each view's rounds of discovery. */
  readonly #nextKinds = new WeakMap<View, () => Promise<Kinds>>();
  readonly #owner: ViewsOwner;

  constructor(owner: ViewsOwner) {
    this.#owner = owner;
    this.target = resolveAtOnce(owner.plan.resource);
    this.#setNamespaces(this.#wantedNamespaces());
  }

  start(snapshot: Uint8Array | undefined): void {
    const loading = snapshot && this.#openSnapshot(snapshot) ? undefined : this.#loadStored();
    this.lookup = new Lookup(
      this.#owner.plan,
      this.#owner,
      (target) => (loading ? void loading.then(() => this.#attach(target)) : this.#attach(target)),
      (error) => (loading ? void loading.then(() => this.#lookupFailed(error)) : this.#lookupFailed(error)),
    );
  }

  /** The view that would show an object of `namespace`. */
  find(namespace: string): View | undefined {
    return this.all.find((view) => view.namespace === "" || view.namespace === namespace);
  }

  /** With no view, as for `namespace: []`, there is nothing to be behind on. */
  statusOf(view: View | undefined, isPaused: boolean): WatchStatus {
    const { settings, plan } = this.#owner;
    const facts = view?.facts() ?? { progress: { state: "live" as const, attempt: 0, loaded: 0 } };
    const lookup = this.lookup && {
      progress: { ...facts.progress, ...this.lookup.progress },
      error: this.lookup.error,
    };
    return deriveStatus(
      { ...facts, ...lookup, isPaused, staleAfterMs: settings.staleAfterMs, pollMs: plan.pollMs },
      Date.now(),
    );
  }

  status(isPaused: boolean): WatchStatus {
    const { isList, namespaces } = this.#owner.plan;
    if (!isList) return this.statusOf(this.all[0], isPaused);
    const parts = new Map(this.all.map((view) => [view.namespace, this.statusOf(view, isPaused)]));
    const whole =
      parts.size > 0 ? combineNamespaces([...parts.values()]) : this.statusOf(undefined, isPaused);
    return {
      ...whole,
      namespaces: Object.fromEntries(namespaces.map((name) => [name, parts.get(name) ?? whole])),
    };
  }

  snapshot(): Uint8Array {
    const saved = this.all.map((view) => view.store.save(view.namespace));
    return writeSnapshot(this.#queryName(this.#owner.plan.namespaces), saved);
  }

  retry(): void {
    this.lookup?.retry();
    for (const view of this.all) view.feed?.send("retry");
  }

  /** A kind that has gone may come back at another version. */
  async resolveAgain(view: View): Promise<void> {
    const { plan } = this.#owner;
    if (typeof plan.resource !== "string") return;
    const target = await this.#nextKinds
      .get(view)?.()
      .then((kinds) => resolveAmong(plan, kinds))
      .catch(() => undefined);
    const identity = (of: Target | undefined): string | undefined =>
      of && `${targetKey(of)} ${of.namespaced}`;
    if (target && identity(target) !== identity(this.target)) this.#attach(target);
  }

  close(mayLinger: boolean): void {
    this.#isClosed = true;
    this.lookup?.cancel();
    for (const view of this.all) view.detach(mayLinger);
  }

  /** Like kubectl, a cluster-wide kind ignores the namespace. An empty list still watches nothing. */
  #wantedNamespaces(): readonly string[] {
    const { namespaces } = this.#owner.plan;
    return this.target?.namespaced === false && namespaces.length > 0 ? [""] : namespaces;
  }

  #setNamespaces(namespaces: readonly string[]): void {
    if (JSON.stringify(namespaces) === JSON.stringify(this.all.map((view) => view.namespace))) return;
    for (const view of this.all) {
      view.detach(false);
      for (const before of view.shown.values()) this.#owner.changed({ before, after: undefined }, false);
    }
    this.all = namespaces.map((namespace) => new View(namespace, this.#owner));
  }

  /** Names the query in both stored formats. It has no host or port, since a proxy may be back on another. */
  #queryName(namespaces: readonly string[]): string {
    const { resource, label, selection } = this.#owner.plan;
    const { labelSelector, fieldSelector, form, select = null, managedFields } = selection;
    const target = resolveAtOnce(resource);
    const path = this.#owner.settings.url.replace(/^[^/]*\/\/[^/]*/, "");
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

  /** Tells whether it could be used. */
  #openSnapshot(bytes: Uint8Array): boolean {
    const { plan, settings } = this.#owner;
    const saved = readSnapshot(this.#queryName(plan.namespaces), plan.namespaces, bytes);
    if (typeof saved === "string") {
      settings.log?.("warn", plan.label, `ignored the snapshot in \`from\`: ${saved}`);
      return false;
    }
    this.#setNamespaces(saved.map((scope) => scope.namespace));
    for (const [index, view] of this.all.entries()) view.restore(saved[index]);
    return true;
  }

  #loadStored(): Promise<unknown> | undefined {
    const { storage, feeds } = this.#owner;
    if (!storage || isSecret(this.target)) return undefined;
    const load = async (view: View): Promise<void> => {
      const name = this.#queryName([view.namespace]);
      const saved = feeds.holds(name) ? undefined : await storage.load(name);
      if (!saved || this.#isClosed) return;
      this.#isFromStorage = true;
      view.restore(saved);
      this.#owner.progressed(view, []);
    };
    return Promise.all(this.all.map(load));
  }

  #lookupFailed(error: KubetideError): void {
    if (this.#isClosed) return;
    const { storage } = this.#owner;
    if (storage && this.#isFromStorage && (error.httpStatus === 401 || error.httpStatus === 403)) {
      this.#isFromStorage = false;
      for (const view of this.all) {
        void storage.drop(this.#queryName([view.namespace]));
        view.restore(undefined);
      }
    }
    this.#owner.changedAll([error]);
  }

  #attach(target: Target): void {
    if (this.#isClosed) return;
    const { plan, discovery, storage } = this.#owner;
    const { selection, resyncMs, pollMs } = plan;
    this.lookup = undefined;
    this.target = target;
    this.#setNamespaces(this.#wantedNamespaces());
    for (const view of this.all) {
      this.#nextKinds.set(view, discovery.follow());
      const feed = view.attach({ target, selection, resyncMs, pollMs });
      if (storage && !isSecret(target)) feed.persistAs(this.#queryName([view.namespace]), storage);
    }
    // A feed that was running may be in trouble already.
    for (const view of this.all) if (view.feed?.store.problem) view.progressed([view.feed.store.problem]);
    this.#owner.changedAll([]);
  }
}

function isSecret(target: Target | undefined): boolean {
  return target?.group === "" && target.plural.toLowerCase() === "secrets";
}
