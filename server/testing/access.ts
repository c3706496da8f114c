// What a request asks for, in the terms of an RBAC rule.
import type { EngineRequest } from "./engine.js";

export const VERBS = [
  "get",
  "list",
  "watch",
  "create",
  "update",
  "patch",
  "delete",
  "deletecollection",
] as const;

export interface Access {
  verb: string;
  /** Empty for the core group. */
  group: string;
  /** The plural, and any subresource: "pods" or "pods/log". */
  resource: string;
  namespace: string | undefined;
  name: string | undefined;
  query: URLSearchParams;
}

const RESOURCE_PATH =
  /^\/(?:api|apis\/([^/]+))\/[^/]+\/(?:namespaces\/([^/]+)\/)?([^/]+)(?:\/([^/]+))?(\/[^/]+)?/;

/** `undefined` for a request that is about no resource, such as discovery. */
export function accessOf({ method, target }: EngineRequest): Access | undefined {
  const [path = ""] = target.split("?", 1);
  const [, group = "", namespace, plural, name, subresource = ""] = RESOURCE_PATH.exec(path) ?? [];
  if (!plural) return undefined;
  const query = new URLSearchParams(target.slice(path.length));
  const verbs: Record<string, string> = {
    GET: name ? "get" : isSet(query, "watch") ? "watch" : "list",
    POST: "create",
    PUT: "update",
    DELETE: name ? "delete" : "deletecollection",
  };
  const verb = verbs[method] ?? method.toLowerCase();
  return { verb, group, resource: plural + subresource, namespace, name, query };
}

/** As in the API, any value but "0" and "false" is true. */
export function isSet(query: URLSearchParams, name: string): boolean {
  return !["0", "false"].includes(query.get(name)?.toLowerCase() ?? "0");
}
