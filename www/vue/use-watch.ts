import { computed, getCurrentScope, onScopeDispose, shallowRef, toRaw, toValue, unref } from "vue";
import { contentKey } from "../hooks/content-key.js";
import { controls, idleValue } from "../hooks/idle.js";
import type {
  Cluster,
  Entry,
  IfKind,
  Kind,
  KindOptions,
  KubeObject,
  Resource,
  Watch,
  Watched,
  WatchOptions,
} from "../lib/index.js";
import { sameItems } from "../lib/live/memo.js";
import type { Given, GivenOptions, UseWatchResult } from "./types.js";
import { useLive } from "./use-live.js";

/** With a kind from `kubetide/kinds`, the objects' type follows the kind, `select` and `as`. */
export function useWatch<
  K extends Kind<unknown>,
  const S extends WatchOptions["select"] = undefined,
  A extends WatchOptions["as"] = undefined,
>(
  this: IfKind<K>,
  cluster: Given<Cluster>,
  kind: Given<K>,
  options?: GivenOptions<KindOptions<K, S, A>>,
): UseWatchResult<Watched<K, S, A>>;
/**
 * Watches a resource until the component or the effect scope ends. Each argument is a value, a ref or a getter,
 * and the watch starts again when their content changes. On a server nothing is requested.
 *
 * @example const { items, status } = useWatch(cluster, "pods", () => ({ namespace: props.namespace }));
 */
export function useWatch<T = KubeObject>(
  cluster: Given<Cluster>,
  resource: Given<Resource>,
  options?: GivenOptions<WatchOptions<T>>,
): UseWatchResult<T>;
export function useWatch<T>(
  cluster: Given<Cluster>,
  resource: Given<Resource>,
  options: GivenOptions<WatchOptions<T>> = {},
): UseWatchResult<T> {
  const plain = computed(() => readOptions<T>(toValue(options)));
  const query = keepWhileSame(
    () => ({ cluster: toRaw(toValue(cluster)), resource: toValue(resource), options: plain.value }),
    ({ cluster, resource, options }) => [cluster, contentKey(resource, options), options.signal],
  );
  let watch: Watch<T> | undefined;
  const latest = useLive(() => {
    const { cluster, resource, options } = query.value;
    watch =
      resource === null || resource === undefined
        ? undefined
        : cluster?.watch<T>(resource, { ...options, filter: undefined });
    return watch;
  });
  const isDisposed = shallowRef(false);
  if (getCurrentScope())
    onScopeDispose(() => {
      isDisposed.value = true;
    });
  const value = computed(() => latest.value ?? idleValue(isDisposed.value ? null : query.value.resource));

  // The filter runs here and not in the watch, so that Vue sees the refs that it reads.
  const all = computed(() => value.value.entries);
  const entries = keepWhileSame(
    () => {
      const { filter } = plain.value;
      return filter ? all.value.filter((entry) => passes(entry, filter)) : all.value;
    },
    (entries) => entries,
  );
  return {
    items: computed(() => entries.value.map((entry) => entry.object)),
    entries,
    columns: computed(() => value.value.columns),
    status: computed(() => value.value.status),
    ready: computed(() => value.value.ready),
    ...controls(() => watch),
  };
}

function readOptions<T>(given: object | undefined): WatchOptions<T> {
  const read = ([name, value]: [string, unknown]) => [
    name,
    name === "filter" ? unref(value) : toValue(value),
  ];
  return Object.fromEntries(Object.entries(given ?? {}).map(read));
}

/** A computed that keeps its last value while the `parts` of the new one are the same. */
function keepWhileSame<V>(read: () => V, parts: (value: V) => readonly unknown[]) {
  let last: { value: V; parts: readonly unknown[] } | undefined;
  return computed(() => {
    const value = read();
    const now = parts(value);
    if (!last || !sameItems(now, last.parts)) last = { value, parts: now };
    return last.value;
  });
}

/** As in a watch, an object on which the filter throws is left out. */
function passes<T>(entry: Entry<T>, filter: (object: T) => boolean): boolean {
  try {
    return filter(entry.object);
  } catch (error) {
    console.error(`kubetide: the filter threw on ${entry.name}, which is left out.`, error);
    return false;
  }
}
