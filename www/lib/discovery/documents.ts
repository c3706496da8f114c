import { isRecord, isSegment } from "../options/check.js";
import type { Served } from "./names.js";

/** Reads discovery documents. Any field may be missing or of another type. */

export interface GroupVersion {
  group: string;
  version: string;
}

const text = (value: unknown): string => (typeof value === "string" ? value : "");
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const record = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
const records = (value: unknown): Record<string, unknown>[] => list(value).filter(isRecord);

/** An `APIGroupDiscoveryList`, which has each group's versions in order of preference. */
export function readAggregated(document: unknown): Served[] {
  return records(record(document).items).flatMap(({ metadata, versions }) =>
    records(versions).flatMap(({ version, resources }) =>
      records(resources).flatMap((resource) =>
        served(
          { group: text(record(metadata).name), version: text(version) },
          {
            ...resource,
            name: resource.resource,
            singularName: resource.singularResource,
            kind: record(resource.responseKind).kind,
            namespaced: resource.scope === "Namespaced",
          },
        ),
      ),
    ),
  );
}

/** The versions in an `APIGroupDiscoveryList` whose server does not answer. */
export function readStale(document: unknown): GroupVersion[] {
  return records(record(document).items).flatMap(({ metadata, versions }) =>
    records(versions)
      .filter(({ freshness }) => freshness === "Stale")
      .map(({ version }) => ({ group: text(record(metadata).name), version: text(version) })),
  );
}

/** The older `APIVersions` or `APIGroupList`, with each group's preferred version first. */
export function readGroupVersions(document: unknown): GroupVersion[] {
  const { versions, groups } = record(document);
  const named = records(groups).flatMap(({ name, preferredVersion, versions }) => {
    const names = records([preferredVersion, ...list(versions)]).map(({ version }) => text(version));
    return [...new Set(names)].map((version) => ({ group: text(name), version }));
  });
  return [...list(versions).map((version) => ({ group: "", version: text(version) })), ...named];
}

/** The older `APIResourceList`. */
export function readResourceList(document: unknown, where: GroupVersion): Served[] {
  return records(record(document).resources).flatMap((resource) => served(where, resource));
}

/** Nothing for a subresource, or for a name that would not stay one segment of a path. */
function served(where: GroupVersion, resource: Record<string, unknown>): Served[] {
  const [plural, kind] = [text(resource.name), text(resource.kind)];
  if (!kind || !isPathSafe(where) || !isSegment(plural)) return [];
  return [
    {
      ...where,
      plural,
      kind,
      singular: text(resource.singularName) || kind.toLowerCase(),
      namespaced: resource.namespaced === true,
      shortNames: list(resource.shortNames).map(text),
      verbs: list(resource.verbs).map(text),
    },
  ];
}

export function isPathSafe({ group, version }: GroupVersion): boolean {
  return (group === "" || isSegment(group)) && isSegment(version);
}
