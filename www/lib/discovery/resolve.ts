import { Fault } from "../errors/fault.js";
import type { Wanted, WatchPlan } from "../options/watch.js";
import { BUILTIN } from "./builtin.js";
import type { Kinds } from "./discovery.js";
import { findKind, namesGroup, type Served, suggestKinds } from "./names.js";

/** A resource that can be asked for. The last three are unknown for an exact one that is not built in and does not give them. */
export interface Target {
  group: string;
  version: string;
  plural: string;
  kind: string | undefined;
  namespaced: boolean | undefined;
  verbs?: readonly string[];
}

type Plan = Pick<WatchPlan, "resource" | "pollMs">;

/** The target, if no request is needed to know it. */
export function resolveAtOnce(resource: Wanted): Target | undefined {
  if (typeof resource === "string") return findKind(resource, BUILTIN);
  const { group, version, plural } = resource;
  const { kind, namespaced } =
    BUILTIN.find((kind) => kind.group === group && kind.plural === plural) ?? resource;
  return { group, version, plural, kind, namespaced };
}

/** Asks the cluster with `load`, unless the name is built in or among `known`. Rejects with a `Fault`. */
export async function resolve(
  { resource, pollMs }: Plan,
  known: readonly Served[],
  load: () => Promise<Kinds>,
): Promise<Target> {
  const target = resolveAtOnce(resource);
  if (target) return target;
  const name = resource as string;
  if (/^all$|[\s,/]/i.test(name)) throw new Fault("not-one-kind");
  return watchable(findKind(name, known) ?? findAmong(name, await load()), pollMs);
}

/** Only the cluster's present answer counts. Throws a `Fault`. */
export function resolveAmong({ resource, pollMs }: Plan, kinds: Kinds): Target {
  return watchable(findAmong(String(resource), kinds), pollMs);
}

function findAmong(name: string, { served, unavailable }: Kinds): Served {
  const found = findKind(name, served) ?? findKind(name, served, true);
  if (found) return found;
  const suspects = unavailable.filter((where) => !name.includes(".") || namesGroup(name, where, true));
  const groups = [...new Set(suspects.map(({ group }) => group || "core"))].join(" and ");
  if (groups && name.includes(".")) throw new Fault("unavailable-group", 503, groups);
  const finding = groups
    ? `no available API group has this kind. It may be in ${groups}, which is unavailable: see \`kubectl get apiservices\`.`
    : "the cluster has no such kind.";
  throw new Fault("unknown-kind", 404, `${finding} ${suggestKinds(name, served)}`);
}

function watchable(kind: Served, pollMs: number | undefined): Target {
  const canList = kind.verbs.includes("list");
  if (kind.verbs.includes("watch") || (canList && pollMs)) return kind;
  throw new Fault(canList ? "unwatchable" : "unlistable", 405);
}

export function targetKey({ group, version, plural }: Target): string {
  return `${plural}.${version}.${group}`;
}
