// The clients under test, behind one face. They run in a page and in Node.

export const SELECT = [
  "metadata.creationTimestamp",
  "spec.nodeName",
  "spec.containers.image",
  "status.phase",
  "status.podIP",
  "status.containerStatuses.restartCount",
];

/** `SELECT`, by hand. */
export function pickSelected({ kind, apiVersion, metadata, spec, status }) {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = metadata;
  return {
    kind,
    apiVersion,
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
    spec: { containers: spec.containers.map(({ image }) => ({ image })), nodeName: spec.nodeName },
    status: {
      phase: status.phase,
      podIP: status.podIP,
      containerStatuses: status.containerStatuses.map(({ restartCount }) => ({ restartCount })),
    },
  };
}

export const STREAMING_LIST =
  "/api/v1/pods?watch=1&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true";

function join(pieces) {
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

/** Reads into one buffer, as kubetide does: a chunk is good until the next call. Gives nothing at the end. */
function chunksOf(body) {
  const reader = body.getReader({ mode: "byob" });
  let buffer = new ArrayBuffer(65_536);
  return async () => {
    const { done, value } = await reader.read(new Uint8Array(buffer));
    buffer = value?.buffer;
    return done ? undefined : value;
  };
}

/** Decodes whole lines only: that spares TextDecoder's slower streaming mode and any joining of strings. */
export async function readLines(body, onLine) {
  const next = chunksOf(body);
  const decoder = new TextDecoder();
  let tail = [];
  for (let value = await next(); value; value = await next()) {
    const first = value.indexOf(10);
    if (first < 0) {
      tail.push(value.slice());
      continue;
    }
    const last = value.lastIndexOf(10);
    onLine(decoder.decode(join([...tail, value.subarray(0, first)])));
    if (last > first)
      for (const line of decoder.decode(value.subarray(first + 1, last)).split("\n")) onLine(line);
    tail = [value.slice(last + 1)];
  }
}

/** The quickest hand-written client: it has no recovery, and never yields to the page. */
export function plain({ url, fetch, select, onChange }) {
  const cache = new Map();
  const ready = new Promise((resolve, reject) => {
    const onLine = (line) => {
      const { type, object } = JSON.parse(line);
      if (type === "BOOKMARK") return resolve();
      // The last key of an object, so V8 deletes it without falling back to a dictionary.
      if (!select) delete object.metadata.managedFields;
      const key = `${object.metadata.namespace}/${object.metadata.name}`;
      if (type === "DELETED") cache.delete(key);
      else cache.set(key, select ? pickSelected(object) : object);
      if (type !== "ADDED") onChange?.(object);
    };
    fetch(url + STREAMING_LIST, {})
      .then((response) => readLines(response.body, onLine))
      .catch(reject);
  });
  return readerOf(ready, cache, (object) => object);
}

/** The face of a client whose `cache` is a Map by "namespace/name". */
function readerOf(ready, cache, toObject) {
  return {
    ready,
    read: (count) =>
      [...cache.keys()]
        .sort()
        .slice(0, count)
        .map((key) => toObject(cache.get(key))),
    identities: () => [...cache.values()].map((value) => toObject(value).metadata),
    get: (name, namespace) => toObject(cache.get(`${namespace}/${name}`)),
  };
}

/** As `plain`, but it keeps each line as text and parses it only on read. It trusts the order of the keys. */
export function keepLines({ url, fetch }) {
  const cache = new Map();
  const textAfter = (line, key) => {
    const start = line.indexOf(key) + key.length;
    return line.slice(start, line.indexOf('"', start));
  };
  const parse = (line) => {
    const { object } = JSON.parse(line);
    delete object.metadata.managedFields;
    return object;
  };
  const ready = new Promise((resolve, reject) => {
    const onLine = (line) => {
      if (line.startsWith('{"type":"BOOKMARK"')) return resolve();
      const key = `${textAfter(line, '"namespace":"')}/${textAfter(line, '"name":"')}`;
      if (line.startsWith('{"type":"DELETED"')) cache.delete(key);
      else cache.set(key, line);
    };
    fetch(url + STREAMING_LIST, {})
      .then((response) => readLines(response.body, onLine))
      .catch(reject);
  });
  return readerOf(ready, cache, parse);
}

/** One line of a user's own: `await (await fetch(list)).json()`. */
export function wholeList(list) {
  let objects;
  const ready = list().then(async (response) => {
    const { items, rows } = await response.json();
    objects = items ?? rows.map((row) => row.object);
  });
  return {
    ready,
    read: (count) => objects.slice(0, count),
    identities: () => objects.map((object) => object.metadata),
    // For the check alone: a list's items have no kind, and keep their managedFields.
    get(name, namespace) {
      const { metadata, ...rest } = objects.find(
        ({ metadata }) => metadata.name === name && metadata.namespace === namespace,
      );
      return { kind: "Pod", apiVersion: "v1", ...rest, metadata: { ...metadata, managedFields: undefined } };
    },
  };
}

export function kubetide({ connect, url, fetch, select, options, onFirstAdded, onChange }) {
  const watch = connect({ url, fetch }).watch("pods", select ? { select: SELECT } : options);
  const stopListening = onFirstAdded && watch.on("added", () => onFirstAdded(stopListening()));
  if (onChange) watch.on("modified", (event) => onChange(event.object));
  return {
    watch,
    ready: watch.ready,
    read: (count) =>
      count < watch.size
        ? watch
            .entries()
            .slice(0, count)
            .map((entry) => entry.object)
        : watch.list(),
    identities: () => watch.entries(),
    get: (name, namespace) => watch.get(name, namespace),
  };
}

/** The floor: resolves when `bytes`, or all, have been read and thrown away. */
export async function drain(response, bytes, onChunk) {
  const next = chunksOf(response.body);
  for (let read = 0; read < bytes; onChunk?.()) read += (await next())?.length ?? bytes;
}

/** What a scenario's `check` takes. */
export async function finalState(client, samples) {
  const lines = client.identities().map((id) => `${id.namespace}/${id.name} ${id.uid} ${id.resourceVersion}`);
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(lines.sort().join("\n")));
  return {
    identities: [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join(""),
    objects: JSON.stringify(samples.map(([name, namespace]) => client.get(name, namespace))),
  };
}
