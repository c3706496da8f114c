// The stream of changes: the only link between a core and whatever reads it. It is plain data.
import type { CauseName, StateName } from "../../../build/core/kubetide.js";
import type { Column } from "../types.js";

/** One version of one object. */
export interface Packed {
  /** "" for a cluster-wide kind. */
  namespace: string;
  name: string;
  uid: string;
  resourceVersion: string;
  /** If there is one, `text` is a delta against it. Otherwise `text` is the object's JSON. */
  template: string | undefined;
  text: string;
  /** A table row's cells as JSON, and when they arrived. */
  row: [cells: string, printedAt: number] | undefined;
}

/** Why a try failed. `thrown` is what a caller's function or the platform threw. */
export interface Problem {
  cause: CauseName | "headers" | "out-of-memory";
  httpStatus: number;
  detail: string;
  thrown?: unknown;
  retrying: boolean;
}

/** How the connection stands, after the changes before it. Times are in epoch milliseconds. */
export interface Progress {
  state: StateName;
  attempt: number;
  loaded: number;
  /** Where a watch would resume, or "". */
  resourceVersion?: string;
  retryAt?: number | undefined;
  lastContact?: number | undefined;
  /** Lists stand in for a watch. */
  isPolling?: boolean;
  /** A connection broke, a try failed or the page let go. Without this, a stale watch only awaits evidence. */
  isReconnecting?: boolean;
}

/**
 * A list runs from "list-start" to "list-end", and tells only how the cluster differs from all the
 * changes before it. It may start again before it ends.
 */
export type Change =
  | { type: "list-start" }
  | { type: "columns"; columns: readonly Column[] }
  | { type: "put"; object: Packed }
  /** `last` is the object's final state, if the server gave it. */
  | { type: "delete"; namespace: string; name: string; last: Packed | undefined }
  | { type: "list-end" }
  /** The kind is gone, and with it every object and any list under way. */
  | { type: "clear" }
  /** Another core takes over from the last list that ended. */
  | { type: "restart" }
  | { type: "status"; progress: Progress; problems: readonly Problem[] };
