// Where to look for what an object owns. The server has no index by owner.
import { groupOf } from "../../lib/discovery/names.js";
import type { ResourceInfo, WatchOptions } from "../../lib/index.js";
import { isRecord } from "../fields.js";
import type { Item } from "../live/item.js";

export type Selector = WatchOptions["labelSelector"];

/** The kind that each controller makes. */
const MAKES: ReadonlyMap<string, string> = new Map([
  ["Deployment.apps", "ReplicaSet.apps"],
  ["ReplicaSet.apps", "Pod"],
  ["StatefulSet.apps", "Pod"],
  ["DaemonSet.apps", "Pod"],
  ["CronJob.batch", "Job.batch"],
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

/** A group of more kinds than this is a catalogue, such as a cloud's. Only so many of its kinds are watched. */
const MAX_GROUP_KINDS = 30;

function kindsOfGroup(group: string, known: readonly ResourceInfo[], inNamespace: boolean): string[] {
  const fitting = known.filter(
    (kind) => kind.group === group && kind.verbs.includes("watch") && (kind.namespaced || !inNamespace),
  );
  return [...new Set(fitting.map(({ kind }) => `${kind}.${group}`))].slice(0, MAX_GROUP_KINDS);
}

/** The kinds that this object may own. */
export function kindsMadeBy(
  { kind, reference }: Item,
  known: () => readonly ResourceInfo[],
): readonly string[] {
  const [made, group] = [MAKES.get(kind), groupOf(reference.apiVersion)];
  if (made) return [made];
  if (!isCustom(group)) return [];
  return [...kindsOfGroup(group, known(), reference.namespace !== undefined), ...MADE_BY_OPERATORS];
}

/**
 * The one selector for all that is below a root, so that a tree's watches do not grow with its objects. It is ""
 * for everything, and `undefined` while a workload's own is not known.
 */
export function selectorBelow({ kind, spec }: Item): Selector {
  if (!MAKES.has(kind) || kind === "CronJob.batch") return "";
  return isRecord(spec.selector) ? (spec.selector as Selector) : undefined;
}
