import { Collection } from "../cache/collection.js";
import { CacheEntry, columnsKey } from "../cache/entry.js";
import type { Saved } from "../cache/snapshot.js";
import type { Target } from "../discovery/resolve.js";
import type { KubetideError } from "../error.js";
import { explain, Fault } from "../fault.js";
import type { Http } from "../net/http.js";
import type { Settings } from "../options/connect.js";
import type { Selection } from "../options/watch.js";
import type { Change, Packed, Problem, Progress } from "../source/change.js";
import { type Command, type Config, Source } from "../source/source.js";
import type { Column, LogRecord, WatchStatus } from "../types.js";
import { makeStatus } from "./status.js";

/** All that makes two feeds equal. */
export interface FeedQuery {
  target: Target;
  namespace: string;
  selection: Selection;
  resyncMs: number | undefined;
}

export interface FeedReader {
  readonly paused: boolean;
  /** `entry` is missing for a deletion, and `last` is then the final state, if the server gave it. */
  changed(namespace: string, name: string, entry?: CacheEntry, last?: CacheEntry): void;
  /** The cache has changed by more than `changed` has told. */
  replaced(): void;
  progressed(error?: KubetideError): void;
}

/** One core and the cache that it fills, shared by every equal watch. */
export class Feed {
  readonly readers = new Set<FeedReader>();
  cache: Collection;
  columns: readonly Column[] | undefined;
  resourceVersion = "";
  /** The cache has held a full state, perhaps a snapshot's. */
  whole = false;
  /** It has held the server's. */
  synced = false;
  #listing = false;
  #status: WatchStatus;
  #error: KubetideError | undefined;
  #columnsKey = "";
  #suspended = false;
  #source: Source | undefined;
  readonly #http: Http;
  readonly #query: FeedQuery;
  readonly #label: string;
  readonly #settings: Settings;

  constructor(query: FeedQuery, label: string, http: Http, settings: Settings, saved: Saved | undefined) {
    this.#query = query;
    this.#label = label;
    this.#settings = settings;
    this.cache = Collection.of(saved?.entries ?? []);
    this.whole = saved !== undefined;
    this.#setColumns(saved?.columns);
    this.resourceVersion = saved?.resourceVersion ?? "";
    this.#status = makeStatus(saved ? "stale" : "connecting", {
      lastContact: saved?.lastContact,
      loaded: this.cache.size,
    });
    this.#http = http;
    this.#start();
  }

  #start(): void {
    this.#source = new Source(this.#config(), this.#http, {
      receive: (changes) => {
        for (const change of changes) if (this.#source) this.#apply(change);
      },
      lost: () => {
        this.#start();
        if (this.#suspended) this.#source?.send("suspend");
      },
      log: (level, message) => this.#log(level, message),
    });
  }

  /** A list that replaces a full state is shown only when it is complete. */
  get holding(): boolean {
    return this.#listing && this.whole;
  }

  /** Never `live` on old evidence, even if the core's timer has not run since a sleep. */
  get status(): WatchStatus {
    const { state, lastContact = 0 } = this.#status;
    const doubtful = this.#suspended || Date.now() - lastContact > this.#settings.staleAfterMs;
    return state === "live" && doubtful ? { ...this.#status, state: "stale" } : this.#status;
  }

  send(command: Command): void {
    if (command === "suspend" || command === "resume") {
      if (this.#suspended === (command === "suspend")) return;
      this.#status = this.status;
      this.#suspended = command === "suspend";
    }
    this.#source?.send(command);
  }

  save(): Saved {
    const entries = this.cache.values();
    // Part of the way through a list that brings new columns, neither set fits every row.
    const mixed = this.#listing && entries.some((entry) => !CacheEntry.printedFor(entry, this.#columnsKey));
    return {
      namespace: this.#query.namespace,
      resourceVersion: this.resourceVersion,
      lastContact: this.#status.lastContact,
      columns: mixed ? undefined : this.columns,
      entries,
    };
  }

  close(): void {
    this.#source?.close();
    this.#source = undefined;
  }

  announce(error?: KubetideError): void {
    for (const reader of [...this.readers]) if (this.readers.has(reader)) reader.progressed(error);
  }

  #config(): Config {
    const { target, namespace, selection, resyncMs } = this.#query;
    const known = this.cache.values().map(({ namespace = "", name, uid }) => [namespace, name, uid]);
    return {
      ...this.#settings,
      ...target,
      ...selection,
      namespace,
      resyncMs,
      selectJson: selection.select && JSON.stringify(selection.select),
      resourceVersion: this.resourceVersion,
      knownJson: JSON.stringify(known),
      columnsJson: columnsKey(this.columns),
      canRefresh: typeof this.#settings.headers === "function",
      seed: Math.floor(Math.random() * 2 ** 53),
    };
  }

  #apply(change: Change): void {
    switch (change.type) {
      case "put":
        this.#put(this.#entry(change.object));
        break;
      case "delete":
        this.#change(change.namespace, change.name, undefined, change.last && this.#entry(change.last));
        break;
      case "columns":
        this.#setColumns(change.columns);
        break;
      case "list-start":
        this.#listing = true;
        this.resourceVersion = "";
        break;
      case "list-end":
        if (this.#query.selection.form.endsWith("table")) this.columns ??= [];
        this.whole = this.synced = true;
        this.#replace(this.cache);
        break;
      case "clear":
        this.resourceVersion = "";
        this.#replace(new Collection());
        break;
      case "status":
        this.#applyProgress(change.progress, change.problems);
    }
  }

  #setColumns(columns: readonly Column[] | undefined): void {
    const key = columnsKey(columns);
    if (key !== this.#columnsKey) [this.columns, this.#columnsKey] = [columns, key];
  }

  #entry({ namespace, name, uid, resourceVersion, template, text, row }: Packed): CacheEntry {
    // A listener may take a snapshot before the batch ends.
    if (!this.#listing) this.resourceVersion = resourceVersion;
    const packed = { template, text, row, columns: this.#columnsKey };
    return new CacheEntry(this.cache.sharedName(namespace), name, uid, resourceVersion, packed);
  }

  #put(entry: CacheEntry): void {
    const { namespace = "", name } = entry;
    const before = this.cache.get(namespace, name);
    if (!before || !CacheEntry.same(before, entry, this.#query.selection.ignoresVersion))
      this.#change(namespace, name, entry);
  }

  #change(namespace: string, name: string, entry?: CacheEntry, last?: CacheEntry): void {
    if (entry) this.cache.set(entry);
    else this.cache.delete(namespace, name);
    if (!this.holding) for (const reader of this.readers) reader.changed(namespace, name, entry, last);
  }

  #replace(cache: Collection): void {
    this.cache = cache;
    this.#listing = false;
    for (const reader of this.readers) reader.replaced();
  }

  #applyProgress(progress: Progress, problems: readonly Problem[]): void {
    const isEarly = progress.state === "connecting" || progress.state === "syncing";
    const state = this.whole && isEarly ? "stale" : progress.state;
    const errors = problems.map(({ cause, httpStatus, detail, thrown, retrying }) =>
      this.#explain(new Fault(cause, httpStatus, detail, thrown), retrying),
    );
    this.#error = errors.at(-1) ?? this.#error;
    if (state === "live") [this.#error, this.synced] = [undefined, true];
    if (state === "failed") this.close();
    this.resourceVersion = progress.resourceVersion;
    const lastContact = progress.lastContact ?? this.#status.lastContact;
    this.#status = makeStatus(state, { ...progress, error: this.#error, lastContact });
    for (const error of errors) {
      const wait = progress.retryAt === undefined ? "" : ` Retrying in ${progress.retryAt - Date.now()} ms.`;
      this.#log(error.retrying ? "warn" : "error", error.message + wait);
      this.announce(error);
    }
    this.announce();
  }

  #explain(fault: Fault, retrying: boolean): KubetideError {
    const { target, namespace } = this.#query;
    return explain(fault, { ...target, namespace, resource: this.#label }, this.#settings, retrying);
  }

  #log(level: LogRecord["level"], message: string): void {
    this.#settings.log?.(level, this.#label, message);
  }
}
