import {
  computed,
  getCurrentInstance,
  hasInjectionContext,
  inject,
  type MaybeRef,
  type Ref,
  shallowRef,
  ssrContextKey,
  toValue,
  unref,
  watchEffect,
} from "vue";
import { follow, type LiveSource, statusSource } from "../hooks/follow.js";
import { IDLE_CLUSTER } from "../hooks/idle.js";
import type { Cluster, ClusterStatus } from "../lib/index.js";
import { whenHydrated } from "./hydration.js";
import type { Given } from "./types.js";

/**
 * The latest value of anything that has `subscribe`, until the scope ends. A function is called again when a
 * ref that it has read changes, and what it returned is stopped.
 *
 * @example const tree = useLive(() => related(cluster, props.deployment));
 */
export function useLive<V>(source: MaybeRef<LiveSource<V>>): Readonly<Ref<V | undefined>> {
  const latest = shallowRef<V>();
  if (hasInjectionContext() && inject(ssrContextKey, null)) return latest;
  const instance = getCurrentInstance();
  const isStarted = shallowRef(!instance);
  if (instance)
    void whenHydrated(instance).then(() => {
      isStarted.value = true;
    });
  watchEffect((onCleanup) => {
    if (!isStarted.value) return;
    const end = follow(unref(source), (value) => {
      latest.value = value;
    });
    onCleanup(() => {
      end();
      latest.value = undefined;
    });
  });
  return latest;
}

/** The worst status of a cluster's watches. It is `connecting` at the first render, and on a server. */
export function useClusterStatus(cluster: Given<Cluster>): Readonly<Ref<ClusterStatus>> {
  const status = useLive(() => statusSource(toValue(cluster)));
  return computed(() => status.value ?? IDLE_CLUSTER);
}
