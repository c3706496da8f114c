import inlined from "../../build/core/inline.js";
import { createCluster } from "./cluster.js";
import { nextTask } from "./live/scheduler.js";
import { readConnectOptions } from "./options/connect.js";
import { loadCore } from "./source/instance.js";
import type { Cluster, ConnectOptions } from "./types.js";

export { type ErrorCode, KubetideError } from "./errors/error.js";
export type * from "./types.js";
export { valuesAt } from "./values.js";

/** Returns at once. No request is made until something is watched. */
export function connect(options?: ConnectOptions): Cluster {
  return createCluster(readConnectOptions(options), {
    loadCore: () => loadCore(() => nextTask().then(decode)),
  });
}

/** It takes some milliseconds, so it runs after the first requests have left. */
function decode(): Uint8Array<ArrayBuffer> {
  const text = atob(inlined);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}
