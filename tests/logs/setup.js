import { setImmediate } from "node:timers/promises";
import { KubetideError } from "kubetide";
import { followLog } from "kubetide/logs";
import { createTestServer } from "kubetide/testing";

export const WEB = { namespace: "default", pod: "web" };

/** A pod whose container "app" has this status. */
export const pod = (status = { state: { running: {} } }, spec = {}, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "web", ...metadata },
  spec: { containers: [{ name: "app" }], ...spec },
  status: { containerStatuses: [{ name: "app", ...status }] },
});

/** Follows a log, and records its `lines`, their `texts()` with marks, its `states` and its `errors`. */
export function record(cluster, options) {
  const log = followLog(cluster, options);
  const [lines, states, errors] = [[], [], []];
  log.on("lines", (batch) => {
    for (const line of batch) lines.push(line);
  });
  log.on("status", ({ state }) => states.at(-1) === state || states.push(state));
  log.on("error", (error) => errors.push(error));
  const marked = ({ time, text, pod, container, ...marks }) =>
    [
      ...Object.keys(marks)
        .sort()
        .map((mark) => `(${mark})`),
      text,
    ].join(" ");
  return { log, lines, states, errors, texts: () => lines.map(marked) };
}

/**
 * An in-memory server that holds the pod "web", on a fake clock. A test may set `link.answer` to replace
 * replies, and `link.isFull` to have no long-lived connection free. `link.requests` has each URL sent.
 */
export async function fakeCluster(t, connectOptions) {
  const server = await createTestServer();
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"], now: Date.UTC(2024, 4, 1) });
  const link = { requests: [], isFull: false, answer: (_url, send) => send() };
  const real = server.connect({
    ...connectOptions,
    fetch(url, init) {
      link.requests.push(url);
      return link.answer(url, () => server.fetch(url, init));
    },
  });
  const fault = { cause: "no-connection", httpStatus: 0, detail: "" };
  const full = new KubetideError("limit", "no connection is free", {
    resource: "pods",
    retrying: false,
    fault,
  });
  const cluster = {
    ...real,
    fetch: (path, init) =>
      link.isFull && /follow|watch/.test(path) ? Promise.reject(full) : real.fetch(path, init),
  };
  t.after(() => server.close());
  server.apply(pod());
  return {
    server,
    cluster,
    link,
    follow: (options) => record(cluster, { ...WEB, ...options }),
    write: (...lines) => server.writeLog(WEB, lines),
    /** Moves the clock on, and lets everything run that is due. */
    async advance(ms = 0) {
      for (let left = ms; left > 0; left -= 250) {
        await setImmediate();
        t.mock.timers.tick(Math.min(250, left));
      }
      await setImmediate();
    },
  };
}
