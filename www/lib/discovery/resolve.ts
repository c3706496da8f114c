import { Fault } from "../fault.js";
import type { Resource } from "../types.js";
import { BUILTIN } from "./builtin.js";
import type { Kinds } from "./discovery.js";
import { findKind, namesGroup, type Served, suggestKinds } from "./names.js";

/** A resource that can be asked for. The last two are unknown for an exact one that is not built in. */
export interface Target {
  group: string;
  version: string;
  plural: string;
  kind: string | undefined;
  namespaced: boolean | undefined;
}

/** The target, if no request is needed to know it. */
export function resolveAtOnce(resource: Resource): Target | undefined {
  if (typeof resource === "string") return findKind(resource, BUILTIN);
  const { group = "", version, plural } = resource;
  const builtin = BUILTIN.find((kind) => kind.group === group && kind.plural === plural);
  return { group, version, plural, kind: builtin?.kind, namespaced: builtin?.namespaced };
}

/** Asks the cluster with `load`, unless the name is built in or among `known`. Rejects with a `Fault`. */
export async function resolve(
  resource: Resource,
  known: readonly Served[],
  load: () => Promise<Kinds>,
): Promise<Target> {
  const target = resolveAtOnce(resource);
  if (target) return target;
  const name = resource as string;
  return watchable(findKind(name, known) ?? findAmong(name, await load()));
}

/** Only the cluster's present answer counts. Throws a `Fault`. */
export function resolveAmong(name: string, kinds: Kinds): Target {
  return watchable(findAmong(name, kinds));
}

function findAmong(name: string, { served, unavailable }: Kinds): Served {
  const found = findKind(name, served) ?? findKind(name, served, true);
  if (found) return found;
  const suspects = unavailable.filter((where) => !name.includes(".") || namesGroup(name, where, true));
  const groups = [...new Set(suspects.map(({ group }) => group))].join(" and ");
  if (groups && name.includes(".")) throw new Fault("unavailable-group", 503, groups);
  const finding = groups
    ? `no available API group has this kind. It may be in ${groups}, which is unavailable: see \`kubectl get apiservices\`.`
    : "the cluster has no such kind.";
  throw new Fault("unknown-kind", 404, `${finding} ${suggestKinds(name, served)}`);
}

function watchable(kind: Served): Target {
  if (!kind.verbs.includes("watch")) throw new Fault("unwatchable", 405);
  return kind;
}

export function targetKey({ group, version, plural }: Target): string {
  return `${plural}.${version}.${group}`;
}
