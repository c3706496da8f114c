import type { Resource, WatchOptions } from "../lib/index.js";

/**
 * Equal for two queries with equal content, whatever the order of their keys. It leaves out `filter` and
 * `from`, which restart no watch, and `signal`, which has only an identity.
 */
export function contentKey(resource: Resource | null | undefined, options: WatchOptions<never>): string {
  const { filter: _filter, from: _from, signal: _signal, ...query } = options;
  return JSON.stringify([resource, query], (_, part: unknown) => {
    if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}
