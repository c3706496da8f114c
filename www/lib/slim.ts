import { createCluster } from "./cluster.js";
import { expect } from "./options/check.js";
import { readConnectOptions } from "./options/connect.js";
import { loadCore } from "./source/instance.js";
import type { Cluster, ConnectOptions } from "./types.js";

export { type ErrorCode, KubetideError } from "./errors/error.js";
export type * from "./types.js";
export { valuesAt } from "./values.js";

export interface SlimConnectOptions extends ConnectOptions {
  /** The file `kubetide/kubetide.wasm`: its URL, its bytes or its compiled module. */
  wasm: string | URL | ArrayBuffer | ArrayBufferView | WebAssembly.Module;
}

/** Returns at once. The wasm is loaded once, from the first source that works. */
export function connect(options: SlimConnectOptions): Cluster {
  const settings = readConnectOptions(options, ["wasm"]);
  const wasm = options?.wasm;
  const usable =
    (typeof wasm === "string" && wasm !== "") ||
    ArrayBuffer.isView(wasm) ||
    [URL, ArrayBuffer, WebAssembly.Module].some((type) => wasm instanceof type);
  expect(usable, "wasm", "the URL, bytes or module of kubetide/kubetide.wasm");
  return createCluster(settings, { loadCore: () => loadCore(() => wasm) });
}
