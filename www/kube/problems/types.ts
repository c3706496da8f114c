import type { LiveThing } from "../../lib/index.js";
import type { Health } from "../health/index.js";
import type { Coverage, Finding, Reference } from "../types.js";

/** All that is wrong under one top owner. It keeps its identity until it changes. */
export interface Problem {
  readonly owner: Reference;
  /** With `reason`, the worst that is wrong in the owner or below it, as in a tree's `worst`. */
  readonly state: "failing" | "waiting";
  readonly reason: string;
  /** The object at the bottom of the trouble, if that is not the owner. */
  readonly cause?: Finding;
  /** How many of its pods have a problem. */
  readonly pods: number;
  /** The owner's own health. Absent if the owner was not read, and is known only from a reference to it. */
  readonly health?: Health;
  /** For a node that is down: the top owners whose trouble comes from it. They have no item of their own. */
  readonly affected: readonly Reference[];
}

export interface ProblemsState extends Coverage {
  /** The failing first, and then by namespace and name. */
  readonly items: readonly Problem[];
}

/** Its `ready` resolves once every kind has loaded or been refused, and rejects if all were refused. */
export interface Problems extends ProblemsState, LiveThing<ProblemsState & { readonly ready: boolean }> {}

export interface ProblemsOptions {
  /** One name or several. Default: all. Nodes are watched in any case. */
  namespace?: string | readonly string[] | undefined;
  /** More kinds to judge, as in `cluster.watch`, such as custom resources. */
  kinds?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}
