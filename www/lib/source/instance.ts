// The one wasm instance that every cluster of a page shares.
import init, { __wbg_reset_state, CoreGroup, type InitInput } from "../../../build/core/kubetide.js";

let loading: Promise<unknown> | undefined;
/** By the object that stands for a cluster. */
let groups = new WeakMap<object, CoreGroup>();
const resetListeners = new Set<() => void>();

/** Instantiates the wasm, once. After a failure the next call tries again. */
export function loadCore(source: () => InitInput): Promise<unknown> {
  loading ??= init({ module_or_path: source() }).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

/** Settles when no load is under way. */
export async function loadSettled(): Promise<void> {
  await loading?.catch(() => {});
}

/** What the cores of one cluster share. */
export function groupOf(cluster: object): CoreGroup {
  const group = groups.get(cluster) ?? new CoreGroup();
  groups.set(cluster, group);
  return group;
}

/** `listener` is called when every core has been lost. Its remover tells whether it was still there. */
export function onReset(listener: () => void): () => boolean {
  resetListeners.add(listener);
  return () => resetListeners.delete(listener);
}

/** A trap leaves the instance in no known state, and its memory full. This puts a new one in its place. */
export function resetInstance(): void {
  groups = new WeakMap();
  __wbg_reset_state();
  for (const listener of [...resetListeners]) listener();
}
