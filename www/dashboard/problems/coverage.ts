// How much of the cluster a list of problems speaks for.
import type { Problems } from "../../kube/index.js";
import { BUILTIN } from "../../lib/discovery/builtin.js";
import { findKind } from "../../lib/discovery/names.js";
import { whyUnread } from "../../ui/error-words.js";
import { formatNamespaces, inTrouble } from "../../ui/freshness.js";
import { inOutage } from "../outage.js";

export type Coverage = "live" | "partial" | "refused" | "loading" | "outage" | "failed";

export function coverageOf({ status, refused, searched }: Problems): Coverage {
  if (inOutage(status)) return "outage";
  if (searched.length === 0) return "refused";
  if (status.state === "live") return refused.length ? "partial" : "live";
  return inTrouble(status) ? "failed" : "loading";
}

/**
 * What was refused, as one phrase for each cause and place: "jobs, pods in namespace ops (no access)". The place
 * is left out for a kind that was read nowhere.
 */
export function refusalsOf({ refused, searched }: Problems): string[] {
  const kindsByCause = new Map<string, Set<string>>();
  for (const error of refused) {
    const { resource } = error;
    const alike = refused.filter((other) => other.resource === resource && other.code === error.code);
    const names = searched.includes(resource) ? alike.flatMap(({ namespace }) => namespace || []) : [];
    const cause = `${names.length ? ` in ${formatNamespaces(names)}` : ""} (${whyUnread(error)})`;
    const kinds = kindsByCause.get(cause) ?? new Set();
    kindsByCause.set(cause, kinds.add(findKind(resource, BUILTIN)?.plural ?? resource));
  }
  return [...kindsByCause].map(([cause, kinds]) => [...kinds].join(", ") + cause);
}
