import type { Kind } from "../lib/index.js";
import type { ObjectMeta } from "./models.js";

/** `T` as a server returns it: the fields that a manifest may leave out of `Metadata` are certain. */
export type Stored<T, Metadata = Identity> = Flat<
  Omit<T, "apiVersion" | "kind" | "metadata"> & {
    apiVersion: MemberOr<T, "apiVersion", string>;
    kind: MemberOr<T, "kind", string>;
    metadata: Flat<MemberOr<T, "metadata", ObjectMeta> & Metadata>;
  }
>;

export type Namespaced<T> = Stored<T, Identity & { namespace: string }>;

type Identity = { name: string; uid: string; resourceVersion: string };
type MemberOr<T, K, Default> = K extends keyof T ? NonNullable<T[K]> : Default;
type Flat<T> = { [K in keyof T]: T[K] } & {};

/**
 * A kind of your own. `name` is what follows `kubectl get`. `T` needs only the fields that are particular to it.
 *
 * @example const Widget = kind<{ spec: { size: number } }>("widgets.example.com");
 */
export function kind<T extends object>(name: string): Kind<Stored<T>> {
  return name as Kind<Stored<T>>;
}
