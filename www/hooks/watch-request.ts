import type { Cluster, Kind, KubeObject, Resource, Watched, WatchOptions } from "../lib/index.js";

/** The arguments of one `useWatch`, as `useWatches` takes them. */
export interface WatchRequest {
  cluster: Cluster | null | undefined;
  resource: Resource | null | undefined;
  // biome-ignore lint/suspicious/noExplicitAny: each request has a type of object of its own
  options?: WatchOptions<any> | undefined;
}

type Option<Q, Name extends string> = Q extends { options: Record<Name, infer Value> } ? Value : undefined;

/** The type of a request's objects. It follows a typed kind, `select` and `as`. */
export type ObjectOf<Q> = [NonNullable<Q>] extends [{ resource: infer K extends Kind<unknown> }]
  ? Watched<K, Option<NonNullable<Q>, "select">, Option<NonNullable<Q>, "as">>
  : KubeObject;
