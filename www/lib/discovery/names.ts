import { nearest } from "../nearest.js";
import type { ResourceInfo } from "../types.js";

/** One version of one kind. */
export interface Served extends ResourceInfo {
  readonly singular: string;
}

/** The API group in an object's `apiVersion`, or "" for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.split("/").at(-2) ?? "";
}

/** The path of a kind's objects, or of the one with `name`. A cluster-wide kind ignores `namespace`. */
export function pathOf(
  { group, version, plural, namespaced }: Pick<ResourceInfo, "group" | "version" | "plural" | "namespaced">,
  { namespace, name }: { namespace?: string | undefined; name?: string | undefined } = {},
): string {
  const segments = [
    ...(group ? ["apis", group] : ["api"]),
    version,
    ...(namespaced && namespace ? ["namespaces", namespace] : []),
    plural,
    ...(name ? [name] : []),
  ];
  return `/${segments.map(encodeURIComponent).join("/")}`;
}

/**
 * Reads `name`, `name.group` or `name.version.group` as kubectl does. The first in `served` wins. With
 * `byPrefix`, the start of a group will do, as in `roles.rbac`.
 */
export function findKind<K extends ResourceInfo & { singular?: string }>(
  typed: string,
  served: readonly K[],
  byPrefix = false,
): K | undefined {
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
