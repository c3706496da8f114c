import init, { type InitInput } from "../../../build/core/kubetide.js";

let loading: Promise<unknown> | undefined;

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
