import { accessRefusal } from "../errors/fault.js";
import type { Settings } from "../options/connect.js";
import { Saver } from "../persist/saver.js";
import type { Storage } from "../persist/storage.js";
import type { Change, Failure } from "../source/change.js";
import type { Wider } from "../source/narrower-source.js";
import type { Command, CommitListener, OpenSource, Position, Source, SourceQuery } from "../source/source.js";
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
export class Feed implements Wider {
  readonly store: Store;
  /** Replaced and never changed, so that a reader can leave during a loop over it. */
  readers: readonly FeedReader[] = [];
  /** The source has been told to disconnect, and its last status is from before that. */
  isInterrupted = false;
  #isSuspended = false;
  #source: Source | undefined;
  /** By the name under which the state is stored. */
  readonly #savers = new Map<string, Saver>();
  readonly #commitListeners = new Set<CommitListener>();
  readonly #releaseListeners = new Set<() => void>();
  /** The user has been refused, and the feed has not been live since. */
  #isRefused = false;
  /** The store began with rows that the library had kept, and not with a caller's snapshot. */
  readonly #isFromKept: boolean;

  /** From now on only this feed changes `store`. */
  constructor(
    readonly query: SourceQuery,
    store: Store,
    private readonly open: OpenSource,
    private readonly log: Settings["log"],
    isFromKept: boolean,
  ) {
    this.store = store;
    this.#isFromKept = isFromKept;
    this.#start();
  }

  /** Whether a narrower feed may be fed from this one. */
  get mayFeedOthers(): boolean {
    return this.#isLive && !this.#isSuspended && !this.store.progress.isPolling;
  }

  /** Whether its rows are a whole state that the user may still see. */
  get mayBeKept(): boolean {
    return (this.store.content === "synced" || this.#isFromKept) && !this.#isRefused;
  }

  get #isLive(): boolean {
    return this.store.progress.state === "live" && !this.isInterrupted;
  }

  readonly onCommit = (listener: CommitListener): (() => void) => {
    this.#commitListeners.add(listener);
    return () => this.#commitListeners.delete(listener);
  };

  onRelease(released: () => void): () => void {
    this.#releaseListeners.add(released);
    return () => this.#releaseListeners.delete(released);
  }

  send(command: Command): void {
    if (command === "suspend" || command === "resume") {
      if (this.#isSuspended === (command === "suspend")) return;
      this.#isSuspended = command === "suspend";
      this.isInterrupted ||= this.#isSuspended;
      if (this.#isSuspended) this.#release();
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
    this.#release();
    this.#source?.close();
    this.#source = undefined;
    this.saveNow();
  }

  #release(): void {
    for (const released of this.#releaseListeners) released();
  }

  /** Opens a source that goes on from the committed state. */
  #start(): void {
    this.#source?.close();
    const source = this.open(this.query, {
      store: this.store,
      onCommit: this.onCommit,
      position: () => this.#position(),
      receive: (changes) => {
        for (const change of changes) if (this.#source === source) this.#apply(change);
      },
      lost: () => {
        if (this.#source === source) this.#start();
      },
      isHidden: () => globalThis.document?.hidden === true,
      log: (level, message) => this.log?.(level, this.readers[0]?.label ?? this.query.target.plural, message),
    });
    this.#source = source;
    if (this.#isSuspended) source.send("suspend");
  }

  #position(): Position {
    this.store.abandonList();
    const { entries, resourceVersion, columns, progress } = this.store;
    const known = entries.values().map(({ namespace = "", name, uid }) => [namespace, name, uid] as const);
    return { resourceVersion, known, columns, liveAsOf: this.#isLive ? progress.lastContact : undefined };
  }

  #apply(change: Change): void {
    const diffs = this.store.apply(change);
    const { readers } = this;
    for (const listener of this.#commitListeners) listener(change, diffs);
    for (const reader of readers) reader.committed(diffs);
    if (diffs.length > 0) for (const reader of readers) reader.flush();
    if (change.type !== "status") return;

    const { state } = change.progress;
    if (state === "live") this.#isRefused = false;
    else this.isInterrupted = false;
    for (const failure of change.failures) {
      const httpStatus = accessRefusal(failure);
      if (httpStatus) this.#refused(httpStatus);
    }
    for (const saver of this.#savers.values()) saver.progressed();
    if (state === "failed") this.close();
    for (const reader of readers) reader.progressed(change.failures);
  }

  /** A user who is refused loses what was stored, and any stored or kept rows that the page still shows. */
  #refused(httpStatus: 401 | 403): void {
    this.#isRefused = true;
    for (const saver of this.#savers.values()) saver.refused(httpStatus);
    const isOurs = this.#savers.size > 0 || this.#isFromKept;
    if (!isOurs || this.store.content !== "restored" || this.store.entries.size === 0) return;
    this.#apply({ type: "clear" });
    if (this.#source) this.#start();
  }
}
