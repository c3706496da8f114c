import type { KubeObject, LiveThing } from "../../lib/index.js";
import type { Health } from "../health/index.js";
import type { Coverage, Finding, Reference } from "../types.js";

/** What a node is to its parent in the tree. `selected` is a Service's pod, and `hosted` a Node's. */
export type Relation = "root" | "owner" | "owned" | "service" | "selected" | "node" | "hosted" | "claim";

export interface RelatedNode extends Reference {
  readonly relation: Relation;
  /** `undefined` if it is missing, refused or still loading. `health.reason` then says which. */
  readonly object: KubeObject | undefined;
  /** Its own, with what its Events, endpoints, Jobs or storage class add. */
  readonly health: Health;
  /** The worst problem in it or in what it depends on, and the object that has it. Else its own health. */
  readonly worst: Finding;
  /** The object at the bottom of its trouble, if that is another. It may be milder than `worst`. */
  readonly cause: Finding | undefined;
  readonly children: readonly RelatedNode[];
}

export interface RelatedState extends Coverage {
  readonly root: RelatedNode;
}

/** Its `ready` resolves once the whole tree has loaded, and rejects if the root's own kind is refused. */
export interface Related extends RelatedState, LiveThing<RelatedState & { readonly ready: boolean }> {}

export interface RelatedOptions {
  /** More kinds, as in `cluster.watch`, in which to look for what each object owns. */
  kinds?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}
