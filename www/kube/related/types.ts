import type { KubeObject, KubetideError, LiveThing, WatchStatus } from "../../lib/index.js";
import type { Health } from "../health/index.js";

/** What a node is to its parent in the tree. `selected` is a Service's pod, and `hosted` a Node's. */
export type Relation = "root" | "owner" | "owned" | "service" | "selected" | "node" | "hosted";

/** Names one object. `namespace` is `undefined` for a cluster-wide kind. */
export interface Reference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace: string | undefined;
}

export interface RelatedNode extends Reference {
  readonly relation: Relation;
  /** `undefined` if it is missing, refused or still loading. `health.reason` then says which. */
  readonly object: KubeObject | undefined;
  /** Its own. */
  readonly health: Health;
  /** The worst problem in it or in what it depends on, and the object that has it. Else its own health. */
  readonly worst: Health & Reference;
  readonly children: readonly RelatedNode[];
}

export interface RelatedState {
  readonly root: RelatedNode;
  /** The status of its watches as one, leaving out the refused. */
  readonly status: WatchStatus;
  /** One error for each kind that is left out, because the user may not read it or the cluster lacks it. */
  readonly refused: readonly KubetideError[];
}

/** Its `ready` resolves once the whole tree has loaded, and rejects if the root's own kind is refused. */
export interface Related extends RelatedState, LiveThing<RelatedState & { readonly ready: boolean }> {}

export interface RelatedOptions {
  /** More kinds, as in `cluster.watch`, in which to look for what each object owns. */
  kinds?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}
