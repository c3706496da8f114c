import { accessRefusal } from "../errors/fault.js";
import type { Settings } from "../options/connect.js";
import { Saver } from "../persist/saver.js";
import type { Storage } from "../persist/storage.js";
import type { Change, Failure } from "../source/change.js";
import type { Command, OpenSource, Source, SourceQuery } from "../source/source.js";
import type { Diff } from "../store/diff.js";
import type { Store } from "../store/store.js";

export interface FeedReader {
  /** What its watch calls the resource. */
  readonly label: string;
  readonly isPaused: boolean;
  /** The store has changed. No listener may run yet: the feed's other readers have not been told. */
  committed(diffs: readonly Diff[]): void;
  /** Every reader has been told. */
  flush(): void;
  progressed(failures: readonly Failure[]): void;
}

/** One stream of changes and the store that it fills, shared by every equal watch. */
export class Feed {
  readonly store: Store;
  /** Replaced and never changed, so that a reader can leave during a loop over it. */
  readers: readonly FeedReader[] = [];
  /** The source has been told to disconnect, and its last status is from before that. */
  isInterrupted = false;
  #isSuspended = false;
  #source: Source | undefined;
  /** By the name under which the state is stored. */
  readonly #savers = new Map<string, Saver>();

  /** From now on only this feed changes `store`. */
  constructor(
    private readonly query: SourceQuery,
    store: Store,
    private readonly open: OpenSource,
    private readonly log: Settings["log"],
  ) {
    this.store = store;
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
    const saver = new Saver(storage, name, this.query.namespace, this.store);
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

  /** Opens a source that goes on from the committed state. */
  #start(): void {
    this.#source?.close();
    this.store.abandonList();
    const { entries, resourceVersion, columns } = this.store;
    const known = entries.values().map(({ namespace = "", name, uid }) => [namespace, name, uid] as const);
    const source = this.open(
      this.query,
      { resourceVersion, known, columns },
      {
        receive: (changes) => {
          for (const change of changes) if (this.#source === source) this.#apply(change);
        },
        lost: () => this.#start(),
        log: (level, message) =>
          this.log?.(level, this.readers[0]?.label ?? this.query.target.plural, message),
      },
    );
    this.#source = source;
    if (this.#isSuspended) source.send("suspend");
  }

  #apply(change: Change): void {
    const diffs = this.store.apply(change);
    const { readers } = this;
    for (const reader of readers) reader.committed(diffs);
    if (diffs.length > 0) for (const reader of readers) reader.flush();
    if (change.type !== "status") return;

    const { state } = change.progress;
    if (state !== "live") this.isInterrupted = false;
    for (const failure of change.failures) {
      const httpStatus = accessRefusal(failure);
      if (httpStatus) this.#refused(httpStatus);
    }
    for (const saver of this.#savers.values()) saver.progressed();
    if (state === "failed") this.close();
    for (const reader of readers) reader.progressed(change.failures);
  }

  /** A user who is refused loses what was stored, and any stored rows that the page still shows. */
  #refused(httpStatus: 401 | 403): void {
    for (const saver of this.#savers.values()) saver.refused(httpStatus);
    if (this.#savers.size === 0 || this.store.content !== "restored" || this.store.entries.size === 0) return;
    this.#apply({ type: "clear" });
    if (this.#source) this.#start();
  }
}
