// What the hooks give while no watch runs: on a server, before mounting, or with nothing to watch.
import type { ClusterStatus, Resource, Watch, WatchValue } from "../lib/index.js";
import { makeStatus } from "../lib/live/status.js";

const NONE: readonly never[] = Object.freeze([]);

function emptyValue(state: "connecting" | "stopped"): WatchValue<never> {
  const status = Object.freeze(makeStatus(state));
  return Object.freeze({ items: NONE, entries: NONE, columns: undefined, status, ready: false });
}

const [CONNECTING, STOPPED] = [emptyValue("connecting"), emptyValue("stopped")];

export const IDLE_CLUSTER: ClusterStatus = Object.freeze({ state: "connecting", behind: NONE });

export function idleValue(resource: Resource | null | undefined): WatchValue<never> {
  return resource === null || resource === undefined ? STOPPED : CONNECTING;
}

/** `retry` and `reached`, for whichever watch is running when they are called. */
export function controls(running: () => Watch<unknown> | undefined): Pick<Watch, "retry" | "reached"> {
  return {
    retry: () => running()?.retry(),
    reached: (written, options) =>
      running()?.reached(written, options) ??
      Promise.reject(
        new TypeError("`reached` needs a running watch: give `useWatch` a cluster and a resource."),
      ),
  };
}
