// What a feed needs of whatever gives it changes: a core in this tab, a wider feed, another tab, or a recording.
import type { Command } from "../../../build/core/kubetide.js";
import { type Target, targetKey } from "../discovery/resolve.js";
import type { Selection } from "../options/watch.js";
import type { Diff } from "../store/diff.js";
import type { Store } from "../store/store.js";
import type { Column } from "../types.js";
import type { Change } from "./change.js";

export type { Command };

/** All that makes two streams of changes equal. */
export interface SourceQuery {
  target: Target;
  namespace: string;
  selection: Selection;
  resyncMs: number | undefined;
  pollMs: number | undefined;
  onlyLists: boolean;
  limit: number | undefined;
}

/** The same for two queries whose streams are equal. */
export function queryKey(query: SourceQuery): string {
  // Only a whole object says what kind it is. For the other forms, the core goes by the target.
  const kind = query.selection.form.startsWith("metadata") && query.target.kind;
  return JSON.stringify({ ...query, target: targetKey(query.target), kind });
}

/** What the reader holds already. The stream goes on from there. */
export interface Position {
  resourceVersion: string;
  known: readonly (readonly [namespace: string, name: string, uid: string])[];
  columns: readonly Column[] | undefined;
  /** If the reader is live, the time of its evidence. */
  liveAsOf: number | undefined;
}

/** Hears what each change did to a feed's store. It must only take note: listeners have yet to hear of it. */
export type CommitListener = (change: Change, diffs: readonly Diff[]) => void;

/** A feed, to those that pass its state on. */
export interface FeedState {
  readonly store: Store;
  /** Returns the remover. */
  onCommit(listener: CommitListener): () => void;
}

/** `receive` and `lost` are not called before the source has been returned. */
export interface SourceReader extends FeedState {
  /** Where a new stream must begin. Any list that the last one left unfinished is forgotten. */
  position(): Position;
  receive(changes: readonly Change[]): void;
  /** The source has closed, and another may take over, as when a different core has trapped. */
  lost(): void;
  /** Nobody can see the rows, so changes may come late. */
  isHidden(): boolean;
  log(level: "debug" | "info", message: string): void;
}

export interface Source {
  send(command: Command): void;
  close(): void;
}

export type OpenSource = (query: SourceQuery, reader: SourceReader) => Source;

/** The status for a store whose source has let go. With rows it reads as `stale`. */
export function lapsed({ entries, progress: { more = false } }: Store): Change {
  const progress = {
    state: "connecting",
    attempt: 0,
    loaded: entries.size,
    more,
    isReconnecting: true,
  } as const;
  return { type: "status", progress, failures: [] };
}
