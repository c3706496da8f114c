// biome-ignore-all lint/correctness/useHookAtTopLevel: this rule is React's, and these are Vue's composables
import {
  computed,
  type EffectScope,
  effectScope,
  type MaybeRefOrGetter,
  shallowReactive,
  toValue,
  watch,
} from "vue";
import type { ObjectOf, WatchRequest } from "../hooks/watch-request.js";
import type { Cluster, Resource } from "../lib/index.js";
import type { Given, GivenOptions, UseWatchResult } from "./types.js";
import { useWatch } from "./use-watch.js";

/** The arguments of one `useWatch`. */
export interface GivenRequest {
  cluster: Given<Cluster>;
  resource: Given<Resource>;
  options?: GivenOptions<NonNullable<WatchRequest["options"]>>;
}

type Requests = Readonly<Record<string, Given<GivenRequest>>>;

/**
 * Any number of watches, on any clusters. The result is a reactive object with what `useWatch` gives for each
 * name. The names may change, and the watches that stay are not started again.
 *
 * @example const { pods, nodes } = useWatches(() => ({ pods: { cluster, resource: "pods" }, nodes: null }));
 */
export function useWatches<const Q extends Requests>(
  requests: MaybeRefOrGetter<Q>,
): { readonly [Name in keyof Q]: UseWatchResult<ObjectOf<Q[Name]>> };
export function useWatches(requests: MaybeRefOrGetter<Requests>): Record<string, UseWatchResult> {
  const all = computed(() => toValue(requests));
  const results = shallowReactive<Record<string, UseWatchResult>>({});
  const started = new Map<string, { scope: EffectScope; result: UseWatchResult }>();
  const parent = effectScope();
  // A caller may have destructured these, so their refs must work again if the name comes back.
  const firstNames = new Set(Object.keys(all.value));

  function start(name: string): UseWatchResult {
    const scope = parent.run(effectScope) as EffectScope;
    const request = computed(() => toValue(all.value[name]));
    const result = scope.run(() =>
      useWatch(
        () => toValue(request.value?.cluster),
        () => toValue(request.value?.resource),
        () => toValue(request.value?.options) ?? {},
      ),
    ) as UseWatchResult;
    started.set(name, { scope, result });
    return result;
  }

  function follow(names: ReadonlySet<string>): void {
    for (const name of names) results[name] = started.get(name)?.result ?? start(name);
    for (const [name, { scope }] of started) {
      if (names.has(name)) continue;
      delete results[name];
      if (firstNames.has(name)) continue;
      started.delete(name);
      scope.stop();
    }
  }

  follow(firstNames);
  parent.run(() => watch(() => new Set(Object.keys(all.value)), follow));
  return results;
}
