// Runs in the page: starts a watch and writes down all that a listener can learn of it.
import { connect } from "kubetide";
import { acrossTabs } from "kubetide/tabs";

const clusters = new Map();
export const recorders = [];

const describeError = (error) => error && { ...error, name: error.name, message: error.message };

export const describeStatus = ({ error, namespaces, ...status }) => ({
  ...status,
  error: describeError(error),
  namespaces:
    namespaces &&
    Object.fromEntries(Object.entries(namespaces).map(([name, s]) => [name, describeStatus(s)])),
});

/** Watches with equal `connection` options are on one `Cluster`. Their `share` holds the options of `acrossTabs`. */
export function clusterFor(connection = {}) {
  const key = JSON.stringify(connection);
  if (!clusters.has(key)) {
    const logs = [];
    const share = connection.share && acrossTabs(connection.share);
    clusters.set(key, {
      cluster: connect({ log: (record) => logs.push(record), ...connection, share }),
      logs,
    });
  }
  return clusters.get(key);
}

export function closeAll() {
  for (const { cluster } of clusters.values()) cluster.close();
}

/** `known` are the objects of a snapshot, of which listeners are not told again. */
export function record(resource, options, connection, known = []) {
  const { cluster, logs } = clusterFor(connection);
  const watch = cluster.watch(resource, options);
  const recorder = {
    cluster,
    watch,
    logs,
    events: [],
    statuses: [],
    errors: [],
    replayed: new Map(known.map((object) => [object.metadata.uid, object])),
    broken: [],
  };
  watch.on("event", (event) => {
    const { type, name, namespace, uid, initial, object, previous } = event;
    recorder.events.push({ type, name, namespace, initial, object, previous, at: Date.now() });
    if (recorder.replayed.has(uid) === (type === "ADDED"))
      recorder.broken.push(`${type} ${name} is out of turn`);
    if (type === "DELETED") recorder.replayed.delete(uid);
    else recorder.replayed.set(uid, object);
  });
  watch.on("status", (status) => {
    recorder.statuses.push({ ...describeStatus(status), size: watch.size, events: recorder.events.length });
  });
  watch.on("error", (error) => recorder.errors.push(describeError(error)));
  recorder.ready = watch.ready.then(() => "resolved", describeError);
  return recorders.push(recorder) - 1;
}
