// `kubetide/logs`: a container's log, live, with no line lost or repeated across a break.
import type { Cluster } from "../lib/index.js";
import { servicesOf } from "../lib/live/services.js";
import { Follower } from "./follower.js";
import { LogState } from "./log.js";
import { readOptions } from "./options.js";
import type { Log, LogOptions } from "./types.js";

export type { Log, LogLine, LogListeners, LogOptions, LogValue } from "./types.js";

/**
 * Follows a container's log through breaks and restarts. Returns at once.
 *
 * @example
 * const log = followLog(cluster, { namespace: "default", pod: "web-1", tailLines: 100 });
 * log.on("lines", (lines) => console.log(lines.map((line) => line.text).join("\n")));
 */
export function followLog(cluster: Cluster, options: LogOptions): Log {
  const services = servicesOf(cluster);
  const plan = readOptions(options);
  const state = new LogState(plan, services);
  if (!state.ended.aborted) {
    // The backoff is in the wasm. A log can do without it, so it does not wait.
    services.loadCore().catch(() => {});
    void new Follower(cluster, plan, state, services.clock).run();
  }
  return state.expose();
}
