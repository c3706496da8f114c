// The stream of changes: the only link between a core and whatever reads it. It is plain data.
import type { Fault } from "../errors/fault.js";
import type { Progress } from "../live/status.js";
import type { Column } from "../types.js";

/** One version of one object. */
export interface PackedObject {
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

/** A try that failed. */
export interface Failure extends Fault {
  retrying: boolean;
}

export interface SourceProgress extends Progress {
  /** Where a watch would resume, or "". */
  resourceVersion?: string;
}

/**
 * A list runs from "list-start" to "list-end", and tells only how the cluster differs from all the
 * changes before it, unless it `isWhole`. It may start again before it ends.
 */
export type Change =
  | { type: "list-start"; isWhole?: boolean }
  | { type: "columns"; columns: readonly Column[] }
  | { type: "put"; object: PackedObject }
  /** `last` is the object's final state, if the server gave it. */
  | { type: "delete"; namespace: string; name: string; last: PackedObject | undefined }
  | { type: "list-end" }
  /** The kind is gone, and with it every object and any list under way. */
  | { type: "clear" }
  /** How the connection stands, after the changes before it. */
  | { type: "status"; progress: SourceProgress; failures: readonly Failure[] };
