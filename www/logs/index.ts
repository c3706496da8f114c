// `kubetide/logs`: the log of a container or a workload, live, with no line lost or repeated unmarked.
import type { Cluster } from "../lib/index.js";
import { FOR_REQUESTS, requireHost } from "../lib/live/globals.js";
import { servicesOf } from "../lib/live/services.js";
import { startLog } from "./log.js";
import { readOptions } from "./options.js";
import { podSource, selectorSource } from "./sources.js";
import type { Log, LogOptions } from "./types.js";

export type { Log, LogLine, LogListeners, LogOptions, LogValue } from "./types.js";

/**
 * Follows a container's log through breaks and restarts, or those of every pod that matches. Returns at once.
 *
 * @example
 * const log = followLog(cluster, { namespace: "default", pod: "web-1", tailLines: 100 });
 * log.on("lines", (lines) => console.log(lines.map((line) => line.text).join("\n")));
 */
export function followLog(cluster: Cluster, options: LogOptions): Log {
  const services = servicesOf(cluster);
  requireHost(services.settings, FOR_REQUESTS);
  const plan = readOptions(options);
  return startLog(services, options.signal, (sink) =>
    "pod" in plan ? podSource(cluster, plan, sink) : selectorSource(cluster, plan, sink),
  );
}
