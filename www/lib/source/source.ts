// What a feed needs of whatever gives it changes: a core in this tab, or a recording of one.
import type { Command } from "../../../build/core/kubetide.js";
import type { Target } from "../discovery/resolve.js";
import type { Selection } from "../options/watch.js";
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

/** What the reader holds already. The stream goes on from there. */
export interface Position {
  resourceVersion: string;
  known: readonly (readonly [namespace: string, name: string, uid: string])[];
  columns: readonly Column[] | undefined;
}

/** `receive` and `lost` are not called before the source has been returned. */
export interface SourceReader {
  /** Each group of changes ends with a status. */
  receive(changes: readonly Change[]): void;
  /** The source has closed, and another may take over, as when a different core has trapped. */
  lost(): void;
  log(level: "debug" | "info", message: string): void;
}

export interface Source {
  send(command: Command): void;
  close(): void;
}

export type OpenSource = (query: SourceQuery, from: Position, reader: SourceReader) => Source;
