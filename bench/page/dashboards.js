// Three ways to keep one dashboard's answer: the pods by namespace and phase, the ten with most restarts,
// and the pods of each Deployment. Each reads the answer about once a frame while changes arrive.
import { BTreeIndex, count, createCollection, createLiveQueryCollection, eq } from "@tanstack/db";
import { groupBy, sortBy } from "kubetide/query";
import { readLines, STREAMING_LIST } from "./contenders.js";

const FRAME_MS = 16;
const OWNER = "metadata.ownerReferences.uid";
const RESTARTS = "status.containerStatuses.restartCount";

/** Runs `draw` if a frame's time has passed since it last ended. The peers never yield to a real frame. */
function oncePerFrame(draw) {
  let last = 0;
  return () => {
    if (performance.now() - last < FRAME_MS) return;
    draw();
    last = performance.now();
  };
}

export function kubetide({ connect, fetch, lastChange }) {
  const cluster = connect({ url: location.origin, fetch });
  const pods = cluster.watch("pods", { select: ["status.phase", OWNER, RESTARTS] });
  const sets = cluster.watch("replicasets", { select: [OWNER] });
  const byPhase = groupBy(pods, (pod) => `${pod.metadata.namespace} ${pod.status.phase}`);
  const byRestarts = sortBy(pods, RESTARTS, { descending: true });
  const [bySet, byDeployment] = [groupBy(pods, OWNER), groupBy(sets, OWNER)];
  const podsOf = (uid) => byDeployment.get(uid).reduce((sum, set) => sum + bySet.count(set.uid), 0);
  const answer = () => ({
    phases: byPhase.keys().map((key) => [key, byPhase.count(key)]),
    top: byRestarts.slice(0, 10).map(({ namespace, name }) => `${namespace}/${name}`),
    deployments: byDeployment.keys().map((uid) => [uid, podsOf(uid)]),
  });
  const ready = Promise.all([byPhase, byRestarts, bySet, byDeployment].map((query) => query.ready));
  const done = ready.then(() => {
    const { promise, resolve } = Promise.withResolvers();
    const draw = oncePerFrame(answer);
    const isLast = ({ resourceVersion }) => resourceVersion === lastChange.resourceVersion;
    setTimeout(() => bySet.subscribe(() => (bySet.get(lastChange.owner).some(isLast) ? resolve() : draw())));
    return promise;
  });
  return { ready, done, answer };
}

const setRow = ({ metadata }) => ({ key: metadata.uid, owner: metadata.ownerReferences[0].uid });
const podRow = ({ metadata, status }) => ({
  key: `${metadata.namespace}/${metadata.name}`,
  namespace: metadata.namespace,
  phase: status.phase,
  owner: metadata.ownerReferences[0].uid,
  restarts: status.containerStatuses.reduce((sum, { restartCount }) => sum + restartCount, 0),
});

/** The plain loop, for both kinds. It keeps only the fields that the answer needs. */
function follow({ fetch, lastChange }, { putPod, putSet, draw }) {
  const { promise: done, resolve: finish } = Promise.withResolvers();
  const perhapsDraw = oncePerFrame(draw);
  const read = (path, toRow, put) =>
    new Promise((resolve, reject) => {
      const onLine = (line) => {
        const { type, object } = JSON.parse(line);
        if (type === "BOOKMARK") return resolve();
        put(toRow(object), type);
        if (type === "ADDED") return;
        if (object.metadata.resourceVersion === lastChange.resourceVersion) finish();
        else perhapsDraw();
      };
      fetch(path, {})
        .then((response) => readLines(response.body, onLine))
        .catch(reject);
    });
  const setsPath = STREAMING_LIST.replace("/api/v1/pods", "/apis/apps/v1/replicasets");
  return { ready: Promise.all([read(STREAMING_LIST, podRow, putPod), read(setsPath, setRow, putSet)]), done };
}

export function recount(options) {
  const [pods, sets] = [new Map(), new Map()];
  const isAhead = (a, b) => a.restarts > b.restarts || (a.restarts === b.restarts && a.key < b.key);
  const add = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);
  const answer = () => {
    const [phases, deployments, top] = [new Map(), new Map(), []];
    for (const pod of pods.values()) {
      add(phases, `${pod.namespace} ${pod.phase}`);
      add(deployments, sets.get(pod.owner).owner);
      if (top.length === 10 && !isAhead(pod, top[9])) continue;
      top.splice(top.findLastIndex((other) => isAhead(other, pod)) + 1, 0, pod);
      top.length = Math.min(top.length, 10);
    }
    return { phases, top: top.map(({ key }) => key), deployments };
  };
  const [putPod, putSet] = [pods, sets].map((rows) => (row) => rows.set(row.key, row));
  return { ...follow(options, { putPod, putSet, draw: answer }), answer };
}

/** A collection with its indexes on. What is `put` between two calls of `commit` is one transaction. */
function syncedCollection() {
  let sync;
  let isOpen = false;
  const collection = createCollection({
    getKey: (row) => row.key,
    autoIndex: "eager",
    defaultIndexType: BTreeIndex,
    defaultStringCollation: { stringSort: "lexical" },
    startSync: true,
    sync: {
      rowUpdateMode: "full",
      sync(given) {
        sync = given;
      },
    },
  });
  return {
    collection,
    markReady: () => sync.markReady(),
    put(value, type) {
      if (!isOpen) sync.begin();
      isOpen = true;
      sync.write({ type: type === "ADDED" ? "insert" : "update", value });
    },
    commit() {
      if (isOpen) sync.commit();
      isOpen = false;
    },
  };
}

function liveQueries(pods, sets) {
  const live = (query) => createLiveQueryCollection({ query, startSync: true, gcTime: 0 });
  return [
    live((q) =>
      q
        .from({ pod: pods })
        .groupBy(({ pod }) => [pod.namespace, pod.phase])
        .select(({ pod }) => ({ namespace: pod.namespace, phase: pod.phase, pods: count(pod.key) })),
    ),
    live((q) =>
      q
        .from({ pod: pods })
        .orderBy(({ pod }) => pod.restarts, "desc")
        .limit(10),
    ),
    live((q) =>
      q
        .from({ pod: pods })
        .innerJoin({ set: sets }, ({ pod, set }) => eq(pod.owner, set.key))
        .groupBy(({ set }) => set.owner)
        .select(({ pod, set }) => ({ uid: set.owner, pods: count(pod.key) })),
    ),
  ];
}

export function tanstack(options) {
  const [pods, sets] = [syncedCollection(), syncedCollection()];
  let queries;
  const answer = () => {
    pods.commit();
    const [phases, top, deployments] = queries.map((query) => query.toArray);
    return {
      phases: phases.map((row) => [`${row.namespace} ${row.phase}`, row.pods]),
      top: top.map(({ key }) => key),
      deployments: deployments.map((row) => [row.uid, row.pods]),
    };
  };
  const { ready, done } = follow(options, { putPod: pods.put, putSet: sets.put, draw: answer });
  const loaded = ready.then(() => {
    for (const synced of [pods, sets]) {
      synced.commit();
      synced.markReady();
    }
    queries = liveQueries(pods.collection, sets.collection);
    return Promise.all(queries.map((query) => query.preload()));
  });
  return { ready: loaded, done, answer };
}
