// Where to look for what an object owns. The server has no index by owner.

import { groupOf } from "../../lib/discovery/names.js";
import type { KubeObject, WatchOptions } from "../../lib/index.js";
import { isRecord, qualifiedKind, record } from "../fields.js";

export type Selector = WatchOptions["labelSelector"];

export interface Search {
  kinds: readonly string[];
  /** "" for the whole namespace. */
  selector: Selector;
  /** The selector to use further down, so that all ReplicaSets of a Deployment share one watch of pods. */
  inherited: Selector;
}

/** The kind that each controller makes, with the labels of its `spec.selector`. */
const MAKES: ReadonlyMap<string, string> = new Map([
  ["Deployment.apps", "ReplicaSet.apps"],
  ["ReplicaSet.apps", "Pod"],
  ["StatefulSet.apps", "Pod"],
  ["DaemonSet.apps", "Pod"],
  ["Job.batch", "Pod"],
  ["ReplicationController", "Pod"],
]);

/** An operator may make anything. These are the built-in kinds that it is likely to, and that have a health. */
const MADE_BY_OPERATORS = [
  "Deployment.apps",
  "ReplicaSet.apps",
  "StatefulSet.apps",
  "DaemonSet.apps",
  "CronJob.batch",
  "Job.batch",
  "Pod",
  "Service",
  "PersistentVolumeClaim",
];

const isCustom = (group: string): boolean => group.includes(".") && !/^[^.]+\.k8s\.io$/.test(group);

export function searchFor(object: KubeObject, inherited: Selector): Search {
  const kind = qualifiedKind(object);
  const made = MAKES.get(kind);
  const own = record(object.spec).selector;
  const selector = inherited ?? (isRecord(own) ? (own as Selector) : undefined);
  if (made && selector !== undefined) return { kinds: [made], selector, inherited: selector };
  if (kind === "CronJob.batch") return { kinds: ["Job.batch"], selector: "", inherited };
  const isOperated = object.metadata.namespace && isCustom(groupOf(object.apiVersion));
  return isOperated
    ? { kinds: MADE_BY_OPERATORS, selector: "", inherited: "" }
    : { kinds: [], selector, inherited };
}
