// The library in this process, for tests in which a browser would add nothing.
import { connect } from "kubetide";
import { eventually } from "../../support/eventually.js";

export const untilLive = (watch) => eventually(() => watch.status.state === "live", { timeoutMs: 90_000 });

/** A watch that has become live, and ends with `t`. */
export async function startWatch(t, connection, resource, options) {
  const cluster = connect(connection);
  t.after(() => cluster.close());
  const watch = cluster.watch(resource, options);
  await untilLive(watch);
  return watch;
}
