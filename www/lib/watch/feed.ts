import type { Target } from "../discovery/resolve.js";
import type { Http } from "../net/http.js";
import type { Settings } from "../options/connect.js";
import type { Selection } from "../options/watch.js";
import { Saver } from "../persist/saver.js";
import type { Storage } from "../persist/storage.js";
import type { Change, Problem } from "../source/change.js";
import { type Command, type Config, Source } from "../source/source.js";
import type { Diff } from "../store/diff.js";
import { columnsKey } from "../store/entry.js";
import type { Store } from "../store/store.js";

/** All that makes two feeds equal. */
export interface FeedQuery {
  target: Target;
  namespace: string;
  selection: Selection;
  resyncMs: number | undefined;
  pollMs: number | undefined;
}

export interface FeedReader {
  /** What its watch calls the resource. */
  readonly label: string;
  readonly isPaused: boolean;
  /** The store has changed. No listener may run yet: the feed's other readers have not been told. */
  committed(diffs: readonly Diff[]): void;
  /** Every reader has been told. */
  flush(): void;
  progressed(problems: readonly Problem[]): void;
}

/** One core and the store that it fills, shared by every equal watch. */
export class Feed {
  readonly store: Store;
  /** Replaced and never changed, so that a reader can leave during a loop over it. */
  readers: readonly FeedReader[] = [];
  /** The core has been told to disconnect, and its last status is from before that. */
  isInterrupted = false;
  #isSuspended = false;
  #source: Source | undefined;
  /** By the name under which the state is stored. */
  readonly #savers = new Map<string, Saver>();
  readonly #http: Http;
  readonly #query: FeedQuery;
  readonly #settings: Settings;

  /** From now on only this feed changes `store`. */
  constructor(query: FeedQuery, store: Store, http: Http, settings: Settings) {
    this.#query = query;
    this.store = store;
    this.#http = http;
    this.#settings = settings;
    this.#start();
  }

  send(command: Command): void {
    if (command === "suspend" || command === "resume") {
      if (this.#isSuspended === (command === "suspend")) return;
      this.#isSuspended = command === "suspend";
      this.isInterrupted ||= this.#isSuspended;
    }
    this.#source?.send(command);
  }

  /** Keeps a copy of the store in `storage`, under `name`. */
  persistAs(name: string, storage: Storage): void {
    if (this.#savers.has(name)) return;
    const saver = new Saver(storage, name, this.#query.namespace, this.store);
    this.#savers.set(name, saver);
    saver.progressed();
  }

  isPersistedAs(name: string): boolean {
    return this.#savers.has(name);
  }

  saveNow(): void {
    for (const saver of this.#savers.values()) saver.saveNow();
  }

  close(): void {
    this.#source?.close();
    this.#source = undefined;
    this.saveNow();
  }

  /** Starts a core that goes on from the committed state. */
  #start(): void {
    this.#source?.close();
    this.store.apply({ type: "restart" });
    const source: Source = new Source(this.#config(), this.#http, {
      receive: (changes) => {
        for (const change of changes) if (this.#source === source) this.#apply(change);
      },
      lost: () => this.#start(),
      log: (level, message) =>
        this.#settings.log?.(level, this.readers[0]?.label ?? this.#query.target.plural, message),
    });
    this.#source = source;
    if (this.#isSuspended) source.send("suspend");
  }

  #config(): Config {
    const { target, namespace, selection, resyncMs, pollMs } = this.#query;
    const { entries, resourceVersion, columns } = this.store;
    return {
      ...this.#settings,
      ...target,
      ...selection,
      namespace,
      resyncMs,
      pollMs,
      mayWatch: target.verbs?.includes("watch") ?? true,
      selectJson: selection.select && JSON.stringify(selection.select),
      resourceVersion,
      knownJson: JSON.stringify(
        entries.values().map(({ namespace = "", name, uid }) => [namespace, name, uid]),
      ),
      columnsJson: columnsKey(columns),
      seed: Math.floor(Math.random() * 2 ** 53),
    };
  }

  #apply(change: Change): void {
    const diffs = this.store.apply(change);
    const { readers } = this;
    for (const reader of readers) reader.committed(diffs);
    if (diffs.length > 0) for (const reader of readers) reader.flush();
    if (change.type !== "status") return;

    const { state } = change.progress;
    if (state !== "live") this.isInterrupted = false;
    for (const { httpStatus } of change.problems)
      if (httpStatus === 401 || httpStatus === 403) this.#refused(httpStatus);
    for (const saver of this.#savers.values()) saver.progressed();
    if (state === "failed") this.close();
    for (const reader of readers) reader.progressed(change.problems);
  }

  /** A user who is refused loses what was stored, and any stored rows that the page still shows. */
  #refused(httpStatus: 401 | 403): void {
    for (const saver of this.#savers.values()) saver.refused(httpStatus);
    if (this.#savers.size === 0 || this.store.content !== "restored" || this.store.entries.size === 0) return;
    this.#apply({ type: "clear" });
    if (this.#source) this.#start();
  }
}
