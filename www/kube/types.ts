import type { KubetideError, WatchStatus } from "../lib/index.js";
import type { Health } from "./health/index.js";

/** Names one object. `namespace` is `undefined` for a cluster-wide kind. */
export interface Reference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace: string | undefined;
}

/** An object, and how it is doing. */
export type Finding = Reference & Health;

/** Where an answer comes from. */
export interface Coverage {
  /** The status of its watches as one, leaving out the refused. */
  readonly status: WatchStatus;
  /** One error for each kind that is left out, because the user may not read it or the cluster lacks it. */
  readonly refused: readonly KubetideError[];
  /** The kinds in which it looked, such as "Pod" and "Deployment.apps". The refused are not among them. */
  readonly searched: readonly string[];
}
