// The start and the end of anything that has `ready` and `stop`.
import { KubetideError } from "../lib/error.js";
import type { WatchStatus } from "../lib/index.js";

/** A promise that is never an unhandled rejection, and the function that resolves or rejects it. */
export function readiness(): [ready: Promise<void>, settle: (error?: unknown) => void] {
  let settle: (error?: unknown) => void = () => {};
  const ready = new Promise<void>((resolve, reject) => {
    settle = (error) => (error ? reject(error) : resolve());
  });
  ready.catch(() => {});
  return [ready, settle];
}

export const stoppedStatus = ({ loaded, lastContact }: WatchStatus): WatchStatus => ({
  state: "stopped",
  attempt: 0,
  loaded,
  ...(lastContact !== undefined && { lastContact }),
});

export const stoppedEarly = (name: string): KubetideError =>
  new KubetideError("stopped", `${name}: it was stopped before it was ready.`, {
    resource: name,
    retrying: false,
  });
