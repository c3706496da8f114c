export type { UseWatchResult } from "./types.js";
export { useClusterStatus, useLive } from "./use-live.js";
export { useWatch } from "./use-watch.js";
export { type GivenRequest, useWatches } from "./use-watches.js";
