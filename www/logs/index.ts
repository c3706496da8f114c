// `kubetide/logs`: a container's log, live, with no line lost or repeated across a break.
import { dispose } from "../lib/dispose.js";
import type { Cluster } from "../lib/index.js";
import { Follower } from "./follower.js";
import { readOptions } from "./options.js";
import { Output } from "./output.js";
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
  if (typeof cluster?.fetch !== "function") {
    throw new TypeError("followLog takes the cluster that `connect` returns, and then the options");
  }
  const settings = readOptions(options);
  const output = new Output(settings);
  const stop = (): void => output.end();
  settings.signal?.addEventListener("abort", stop, { signal: output.ended });
  if (settings.signal?.aborted) stop();
  else void new Follower(cluster, settings, output).run();
  return {
    on: (name, listener) => output.on(name, listener),
    subscribe: (run) => output.subscribe(run),
    get status() {
      return output.status.read();
    },
    stop,
    [dispose]: stop,
    [Symbol.asyncIterator]: () => output.iterate(),
  } as Log;
}
