// The scenario of the query case: ten pods to a ReplicaSet, and two ReplicaSets to a Deployment.
import assert from "node:assert/strict";
import { PAGE_SIZE } from "../page/source.js";
import { Fleet } from "./fleet.js";
import { createRandom } from "./random.js";
import { inventWorkload } from "./workload.js";

const PODS_PER_SET = 10;

const event = (type, json) => Buffer.from(`{"type":"${type}","object":${json}}\n`);
const byStorageKey = (a, b) => (`${a.namespace}/${a.name}` < `${b.namespace}/${b.name}` ? -1 : 1);
const phaseOf = (pod) => (pod.health === "crashing" && pod.restarts % 3 === 0 ? "Failed" : "Running");

function inventSets(count, random) {
  const deployments = Array.from({ length: count / 2 }, () => ({
    ...inventWorkload(random),
    uid: random.uid(),
  }));
  return deployments.flatMap((deployment) =>
    [0, 1].map(() => {
      const owner = { name: `${deployment.app}-${random.suffix(10)}`, uid: random.uid() };
      return { ...owner, namespace: deployment.namespace, workload: { ...deployment, owner } };
    }),
  );
}

function printSet({ name, namespace, uid, workload }) {
  const { app, labels, containers, volumes } = workload;
  const ownerReferences = [
    { apiVersion: "apps/v1", kind: "Deployment", name: app, uid: workload.uid, controller: true },
  ];
  const template = { metadata: { labels }, spec: { volumes, containers } };
  return JSON.stringify({
    kind: "ReplicaSet",
    apiVersion: "apps/v1",
    metadata: { name, namespace, uid, resourceVersion: "1", labels, ownerReferences },
    spec: { replicas: PODS_PER_SET, selector: { matchLabels: labels }, template },
    status: { replicas: PODS_PER_SET, readyReplicas: PODS_PER_SET },
  });
}

/** The first state of one kind, as `scenarios.js` describes it, and the bookmark that ends its `lines`. */
function firstState(type, resourceVersion, objects, print, hasLines) {
  const head = `${JSON.stringify(type).slice(0, -1)},`;
  const pages = Array.from({ length: Math.ceil(objects.length / PAGE_SIZE) }, (_, index) => {
    const [from, to] = [index * PAGE_SIZE, (index + 1) * PAGE_SIZE];
    const metadata = { resourceVersion, continue: to < objects.length ? String(index + 1) : undefined };
    const list = JSON.stringify({ ...type, kind: `${type.kind}List`, metadata }).slice(0, -1);
    return Buffer.from(
      `${list},"items":[${objects.slice(from, to).map((one) => print(one).replace(head, "{"))}]}\n`,
    );
  });
  const end = event("BOOKMARK", JSON.stringify({ ...type, metadata: { resourceVersion } }));
  const lines = hasLines && Buffer.concat([...objects.map((one) => event("ADDED", print(one))), end]);
  return { pages: Buffer.concat(pages), lines, end };
}

/** The right answer, from the fleet's own values and not from any JSON. */
function answerOf(pods) {
  const countBy = (keyOf) => {
    const counts = {};
    for (const pod of pods) counts[keyOf(pod)] = (counts[keyOf(pod)] ?? 0) + 1;
    return counts;
  };
  const restarts = (pod) => (pod.health === "running" ? 0 : pod.restarts);
  const top = pods.toSorted((a, b) => restarts(b) - restarts(a)).slice(0, 10);
  return {
    phases: countBy((pod) => `${pod.namespace} ${phaseOf(pod)}`),
    top: top.map((pod) => `${pod.namespace}/${pod.name}`),
    deployments: countBy((pod) => pod.workload.uid),
  };
}

/** `size` pods, and then `count` changes. Without `forPeers` the streaming lists are left out. */
export function queryScenario(size, count, forPeers) {
  const random = createRandom(3);
  const sets = inventSets(size / PODS_PER_SET, random).sort(byStorageKey);
  const fleet = new Fleet(size);
  for (const [index, pod] of fleet.pods.entries()) {
    const { name, namespace, workload } = sets[index % sets.length];
    const suffix = random.suffix(4) + Math.floor(index / sets.length);
    Object.assign(pod, { workload, namespace, name: `${name}-${suffix}` });
  }
  fleet.pods.sort(byStorageKey);
  const print = (pod) => fleet.print(pod).replace('"phase":"Running"', `"phase":"${phaseOf(pod)}"`);
  const version = String(fleet.resourceVersion);
  const pods = firstState({ kind: "Pod", apiVersion: "v1" }, version, fleet.pods, print, forPeers);
  const replicaSets = firstState(
    { kind: "ReplicaSet", apiVersion: "apps/v1" },
    version,
    sets,
    printSet,
    forPeers,
  );
  const first = answerOf(fleet.pods);
  let changed;
  const later = Array.from({ length: count }, () => {
    changed = fleet.change();
    return event("MODIFIED", print(changed));
  });
  const last = answerOf(fleet.pods);
  return {
    pages: pods.pages,
    lines: pods.lines,
    setPages: replicaSets.pages,
    setLines: replicaSets.lines,
    setBookmark: replicaSets.end,
    later: Buffer.concat(later),
    count,
    lastChange: { owner: changed.workload.owner.uid, resourceVersion: changed.resourceVersion },
    check: (state) => assert.deepEqual(state, { first, last }),
  };
}
