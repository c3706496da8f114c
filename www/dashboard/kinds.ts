import { groupOf } from "../lib/discovery/names.js";
import type { ResourceInfo } from "../lib/index.js";

/** The side bar: the kinds that people look at most, as `[resource, label]`. */
export const COMMON_KINDS: Readonly<Record<string, readonly (readonly [string, string])[]>> = {
  Workloads: [
    ["pods", "Pods"],
    ["deployments", "Deployments"],
    ["statefulsets", "StatefulSets"],
    ["daemonsets", "DaemonSets"],
    ["jobs", "Jobs"],
    ["cronjobs", "CronJobs"],
  ],
  "Network and data": [
    ["services", "Services"],
    ["ingresses", "Ingresses"],
    ["configmaps", "ConfigMaps"],
    ["secrets", "Secrets"],
    ["persistentvolumeclaims", "Volume claims"],
  ],
  Cluster: [
    ["nodes", "Nodes"],
    ["namespaces", "Namespaces"],
    ["events", "Events"],
  ],
};

const COMMON = Object.values(COMMON_KINDS).flatMap((kinds) => kinds.map(([resource]) => resource));

export const isCustom = ({ group }: Pick<ResourceInfo, "group">): boolean =>
  group.includes(".") && !group.endsWith(".k8s.io");

/** The shortest name that means this kind and no other. */
export function nameOf(kind: ResourceInfo, kinds: readonly ResourceInfo[]): string {
  const alone = kinds.every((other) => other === kind || other.plural !== kind.plural);
  return !kind.group || (alone && !isCustom(kind)) ? kind.plural : `${kind.plural}.${kind.group}`;
}

/** The resource for the kind that an object, an owner reference or an Event names. */
export function resourceOf(
  { apiVersion, kind }: { apiVersion?: string | undefined; kind: string },
  kinds: readonly ResourceInfo[],
): { resource: string; namespaced: boolean } {
  const group = groupOf(apiVersion ?? "");
  // Some Events leave out the apiVersion.
  const found = kinds.find((info) => info.kind === kind && (!apiVersion || info.group === group));
  if (found) return { resource: nameOf(found, kinds), namespaced: found.namespaced };
  return { resource: [kind.toLowerCase(), group].filter(Boolean).join("."), namespaced: kind !== "Node" };
}

/** What the kind picker searches in. */
function namesOf({ plural, kind, shortNames, group, version }: ResourceInfo): string[] {
  const names = [plural, kind.toLowerCase(), ...shortNames];
  return group ? names.flatMap((name) => [name, `${name}.${group}`, `${name}.${version}.${group}`]) : names;
}

/** The kinds that match, best first: an exact name, then a start, then any part; common kinds break ties. */
export function searchKinds(text: string, kinds: readonly ResourceInfo[]): ResourceInfo[] {
  const wanted = text.trim().toLowerCase();
  const scored = kinds.flatMap((kind) => {
    const names = namesOf(kind);
    const fit = [
      names.includes(wanted),
      names.some((name) => name.startsWith(wanted)),
      names.some((name) => name.includes(wanted)),
    ].indexOf(true);
    const common = COMMON.indexOf(nameOf(kind, kinds));
    return fit < 0 ? [] : [{ kind, score: fit * 100 + (common < 0 ? COMMON.length : common) }];
  });
  scored.sort((a, b) => a.score - b.score || a.kind.plural.localeCompare(b.kind.plural));
  return scored.map(({ kind }) => kind);
}
