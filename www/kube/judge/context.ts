// An object's own health, with what other objects add to it. They give a cause where the object gives none, and
// a verdict where it is `unknown`.
import { count, type Fields, record, records, text } from "../fields.js";
import { containersOf, lastExit, shortRunMs } from "../health/restarts.js";
import { type Health, isProblem, verdict } from "../health/verdict.js";
import { type Item, KEYS } from "../live/item.js";
import { type Evidence, explained, lastCreation, timeOf, warningAbout } from "./evidence.js";
import { serviceInContext } from "./service.js";

/** Any warning but those about scheduling, or about a container that has run. */
const CANNOT_START = /^(?!FailedScheduling|NodeNotReady|Unhealthy|BackOff)/;

function podInContext(pod: Item, evidence: Evidence): Health {
  const { health } = pod;
  if (!isProblem(health.state) || pod.isFinished) return health;
  const containers = containersOf(pod.status);
  const because = (pattern: RegExp, since?: unknown): Health =>
    explained(health, warningAbout(evidence, pod, pattern, timeOf(since)));
  if (health.state === "failing") {
    // A probe explains only a verdict that is about the container which it kills.
    const killed = containers.find(
      (container) =>
        health.reason.startsWith(`Container ${text(container.name)} `) &&
        shortRunMs(container, pod.status) !== undefined,
    );
    return killed ? because(/^Unhealthy: (Liveness|Startup)/, lastExit(killed).startedAt) : health;
  }
  const running = containers.filter(({ state }) => record(state).running);
  const unready = running.find(({ ready }) => ready !== true);
  if (unready) return because(/^Unhealthy/, record(record(unready.state).running).startedAt);
  const hasRun = containers.some(({ state }) => !record(state).waiting);
  return pod.spec.nodeName && !hasRun ? because(CANNOT_START) : health;
}

/** How many more pods a Job would have now, if it could make them. */
function podsLacking({ spec, status }: Item): number {
  const [active, succeeded] = [count(status.active), count(status.succeeded)];
  const ending = [record(status.uncountedTerminatedPods).succeeded ?? []].flat().length;
  const parallel = count(spec.parallelism ?? 1);
  // With no count of completions, the first success ends the making of pods.
  const left =
    spec.completions === undefined
      ? succeeded + ending > 0
        ? 0
        : parallel
      : count(spec.completions) - succeeded - ending;
  return Math.min(parallel, left) - active;
}

/** A Job is `waiting` for as long as it runs. That is no problem while it has the pods that it wants. */
export const isAtWork = (item: Item): boolean =>
  item.kind === "Job.batch" &&
  item.health.state === "waiting" &&
  !item.object.metadata.deletionTimestamp &&
  podsLacking(item) <= 0;

/** These kinds tell only in an Event that they may not make a pod. */
function makerInContext(lacksPods: (item: Item) => boolean) {
  return (item: Item, evidence: Evidence): Health => {
    if (item.health.state !== "waiting" || !lacksPods(item)) return item.health;
    const warning = warningAbout(evidence, item, /^FailedCreate/, lastCreation(evidence, item));
    return warning ? verdict("waiting", "It cannot create its pods", warning) : item.health;
  };
}

function cronJobInContext(cronJob: Item, evidence: Evidence): Health {
  const { health, status } = cronJob;
  if (health.state === "suspended" || health.state === "waiting") return health;
  evidence.consult("Job.batch", cronJob);
  const succeededAt = timeOf(status.lastSuccessfulTime);
  const lastStart = Math.max(lastCreation(evidence, cronJob), succeededAt, timeOf(status.lastScheduleTime));
  const refusal = warningAbout(evidence, cronJob, /^(FailedCreate|UnknownTimeZone)/, lastStart + 1);
  if (refusal) return verdict("failing", "It cannot start its job", refusal);
  if (records(status.active).length === 0) return health;
  const [last] = [...evidence.objects.get(KEYS.ownedBy(cronJob.id)).values()]
    .filter(({ isFinished }) => isFinished)
    .sort((a, b) => b.createdAt - a.createdAt);
  if (!last) return health;
  return last.health.state === "done" || last.createdAt < succeededAt
    ? verdict("ok", "A job is active, and the one before it succeeded")
    : verdict("failing", `A job is active, but the one before it, ${last.reference.name}, failed`);
}

function claimInContext(claim: Item, evidence: Evidence): Health {
  const { health } = claim;
  if (health.state === "ok" || claim.status.phase !== "Pending") return health;
  const warning = (): Fields | undefined => warningAbout(evidence, claim, /./);
  if (health.state !== "unknown") return explained(health, warning());
  const [kind, name] = ["StorageClass.storage.k8s.io", text(claim.spec.storageClassName)];
  const isRead = evidence.consult(kind, claim, { select: ["volumeBindingMode"] })?.isRead;
  const storageClass = evidence.objects.first(KEYS.name(kind, undefined, name));
  if (storageClass?.object.volumeBindingMode === "WaitForFirstConsumer") {
    return verdict("ok", "It will be bound when a pod that uses it is scheduled");
  }
  if (isRead && !storageClass)
    return verdict("waiting", `It is not bound, and its class ${name} does not exist`);
  const cause = warning();
  return isRead || cause ? verdict("waiting", "It is not bound yet", cause) : health;
}

const RULES = new Map<string, (item: Item, evidence: Evidence) => Health>([
  ["Pod", podInContext],
  ["Service", serviceInContext],
  ["PersistentVolumeClaim", claimInContext],
  ["CronJob.batch", cronJobInContext],
  ["Job.batch", makerInContext((job) => podsLacking(job) > 0)],
  [
    "StatefulSet.apps",
    makerInContext(({ spec, status }) => count(status.replicas) < count(spec.replicas ?? 1)),
  ],
  [
    "DaemonSet.apps",
    makerInContext(
      ({ status }) => count(status.currentNumberScheduled) < count(status.desiredNumberScheduled),
    ),
  ],
]);

export const healthInContext = (item: Item, evidence: Evidence): Health =>
  RULES.get(item.kind)?.(item, evidence) ?? item.health;
