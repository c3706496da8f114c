import type { MaybeRef, MaybeRefOrGetter, Ref } from "vue";
import type { KubeObject, Watch, WatchValue } from "../lib/index.js";

/** A value, a ref or a getter. With `null` or `undefined`, nothing is watched. */
export type Given<T> = MaybeRefOrGetter<T | null | undefined>;

/** The options, or each of them, may be a ref or a getter. A function under `filter` is the filter itself. */
export type GivenOptions<O> = MaybeRefOrGetter<{
  [K in keyof O]: K extends "filter" ? MaybeRef<O[K]> : MaybeRefOrGetter<O[K]>;
}>;

/** A read-only ref for each member of a watch's value. */
export type UseWatchResult<T = KubeObject> = {
  readonly [K in keyof WatchValue<T>]: Readonly<Ref<WatchValue<T>[K]>>;
} & Pick<Watch, "retry" | "reached">;
