import { nearest } from "../nearest.js";
import type { ResourceInfo } from "../types.js";

/** One version of one kind. */
export interface Served extends ResourceInfo {
  readonly singular: string;
}

/**
 * Reads `name`, `name.group` or `name.version.group` as kubectl does. The first in `served` wins. With
 * `byPrefix`, the start of a group will do, as in `roles.rbac`.
 */
export function findKind(typed: string, served: readonly Served[], byPrefix = false): Served | undefined {
  const [name = ""] = typed.toLowerCase().split(".");
  const inScope = served.filter((kind) => !typed.includes(".") || namesGroup(typed, kind, byPrefix));
  return (
    inScope.find(({ plural, singular, kind }) => [plural, singular, kind.toLowerCase()].includes(name)) ??
    inScope.find(({ shortNames }) => shortNames.includes(name))
  );
}

/** Whether what follows the first dot of `typed` stands for this group. */
export function namesGroup(
  typed: string,
  { group, version }: Pick<Served, "group" | "version">,
  byPrefix: boolean,
): boolean {
  const qualifier = typed.toLowerCase().slice(typed.indexOf(".") + 1);
  return (
    qualifier === group ||
    qualifier === `${version}.${group}` ||
    (byPrefix && qualifier !== "" && group.startsWith(qualifier))
  );
}

/** What to try instead of a name that `findKind` did not find. */
export function suggestKinds(typed: string, served: readonly Served[]): string {
  const [name = "", ...rest] = typed.split(".");
  const spellings = ({ plural, singular, shortNames }: Served): string[] => [plural, singular, ...shortNames];
  const guesses = nearest(name, served.flatMap(spellings)).flatMap((guess) =>
    served
      .filter((kind) => spellings(kind).includes(guess))
      .map(({ plural, group }) => (rest.length > 0 && group ? `"${plural}.${group}"` : `"${plural}"`)),
  );
  const hint = guesses.length > 0 ? `Did you mean ${[...new Set(guesses)].slice(0, 3).join(" or ")}? ` : "";
  return `${hint}\`kubectl api-resources\` lists the kinds; a CRD may not be installed yet.`;
}
