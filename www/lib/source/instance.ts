// The one wasm instance that every cluster of a page shares.
import init, * as core from "../../../build/core/kubetide.js";

let loading: Promise<unknown> | undefined;
let isLoaded = false;
/** By the object that stands for a cluster. */
let groups = new WeakMap<object, core.CoreGroup>();
const resetListeners = new Set<() => void>();

/** Instantiates the wasm, once. After a failure the next call tries again. */
export function loadCore(source: () => core.InitInput | Promise<core.InitInput>): Promise<unknown> {
  loading ??= init({ module_or_path: source() }).then(
    () => {
      isLoaded = true;
    },
    (error: unknown) => {
      loading = undefined;
      throw error;
    },
  );
  return loading;
}

/** Settles when no load is under way. */
export async function loadSettled(): Promise<void> {
  await loading?.catch(() => {});
}

/** -1, 0 or 1. Gives nothing if the two have no order, if either is empty, or if the wasm has not loaded. */
export function compareVersions(a: string, b: string): number | undefined {
  return isLoaded && a && b ? core.compareVersions(a, b) : undefined;
}

let searched: { encoder: TextEncoder; bytes: Uint8Array } | undefined;

/**
 * Follows `names` into an object's JSON for as long as they run through objects, and parses only what is there.
 * Gives nothing if the wasm has not loaded, or for a text past 64 KiB, since wasm memory never shrinks.
 */
export function narrowTo(
  json: string,
  names: readonly string[],
): [followed: number, value: unknown] | undefined {
  if (!isLoaded) return undefined;
  searched ??= { encoder: new TextEncoder(), bytes: new Uint8Array(64 << 10) };
  const { read, written } = searched.encoder.encodeInto(json, searched.bytes);
  const part =
    read === json.length && core.narrowTo(searched.bytes.subarray(0, written), JSON.stringify(names));
  return part ? JSON.parse(part) : undefined;
}

/** The text that a core with these options would store for an object. The wasm must have loaded. */
export function keepFields(json: string, selectJson: string | undefined, managedFields: boolean): string {
  const kept = core.keepFields(json, selectJson, managedFields);
  if (kept === undefined) throw new Error("a cached object is not valid");
  return kept;
}

export function hasCoreLoaded(): boolean {
  return isLoaded;
}

/** The wait that a core would choose after `failures` in a row. Gives nothing if the wasm has not loaded. */
export function retryDelay(
  { initialMs, maxMs }: { initialMs: number; maxMs: number },
  failures: number,
  isSlow: boolean,
  retryAfterMs: number,
): number | undefined {
  if (!isLoaded) return undefined;
  return core.retryDelay(initialMs, maxMs, failures, isSlow, retryAfterMs, Math.random() * 2 ** 53);
}

/** What the cores of one cluster share. */
export function coreGroupOf(cluster: object): core.CoreGroup {
  const group = groups.get(cluster) ?? new core.CoreGroup();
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
  core.__wbg_reset_state();
  for (const listener of [...resetListeners]) listener();
}
