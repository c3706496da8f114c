import {
  condition,
  count,
  type Fields,
  holds,
  isFinished,
  isRecord,
  record,
  records,
  text,
} from "../fields.js";
import { containersOf, lastExit, recoversAt, shortRunMs } from "./restarts.js";
import { type Health, type Parts, verdict } from "./verdict.js";

/** All that these rules read, for a watch's `select`. */
export const POD_PATHS: readonly string[] = [
  ...["nodeName", "restartPolicy", "volumes.persistentVolumeClaim.claimName"].map((name) => `spec.${name}`),
  ...["phase", "reason", "message", "startTime"].map((name) => `status.${name}`),
  ...["type", "status", "reason", "message"].map((name) => `status.conditions.${name}`),
  ...["name", "ready", "restartCount", "state", "lastState"].flatMap((name) => [
    `status.containerStatuses.${name}`,
    `status.initContainerStatuses.${name}`,
  ]),
];

/** The reasons for which a container waits in a normal start. */
const STARTING = ["", "ContainerCreating", "PodInitializing"];

const ending = (ended: Fields): string =>
  `exited with code ${count(ended.exitCode)}${text(ended.reason) && ` (${text(ended.reason)})`}`;

function containerFailure(container: Fields): Health | undefined {
  const subject = `Container ${text(container.name)}`;
  const state = record(container.state);
  const [waiting, ended] = [record(state.waiting), record(state.terminated)];
  const last = record(container.lastState).terminated;
  if (waiting.reason === "CrashLoopBackOff" && isRecord(last)) {
    const claim = `${subject} is in CrashLoopBackOff, and last ${ending(last)}`;
    return verdict("failing", claim, { message: last.message });
  }
  if (!STARTING.includes(text(waiting.reason))) return verdict("failing", `${subject} cannot start`, waiting);
  if (count(ended.exitCode) === 0) return undefined;
  return verdict("failing", `${subject} ${ending(ended)}`, { message: ended.message });
}

function restartLoop(container: Fields, { spec, status, now }: Parts): Health | undefined {
  // A container that its probe stops may exit with 0, and is then briefly in this state.
  const isBetweenRuns =
    spec.restartPolicy === "Always" && record(container.state).terminated && !container.ready;
  const ms = shortRunMs(container, status);
  if (ms === undefined || !(isBetweenRuns || now < recoversAt(container, status))) return undefined;
  const last = lastExit(container);
  const claim = `Container ${text(container.name)} keeps restarting, ${container.restartCount} times so far`;
  if (!last.startedAt) return verdict("failing", claim);
  return verdict("failing", `${claim}, and last ${ending(last)} after ${ms / 1000} s`, {
    message: last.message,
  });
}

/** Continues a sentence with the latest exit among containers that are running again, if there is one. */
function afterRestart(containers: Fields[]): string {
  const endOf = (container: Fields): string => text(lastExit(container).finishedAt);
  const [latest] = containers
    .filter((one) => record(one.state).running && "exitCode" in lastExit(one))
    .sort((a, b) => endOf(b).localeCompare(endOf(a)));
  if (!latest) return "";
  return `; container ${text(latest.name)} last ${ending(lastExit(latest))}${endOf(latest) && ` at ${endOf(latest)}`}`;
}

function readiness(status: Fields, containers: Fields[]): Health {
  const ready = condition(status, "Ready");
  const unready = containers.find((container) => container.ready !== true);
  if (ready.status === "True" || (!ready.status && containers.length > 0 && !unready)) {
    return verdict("ok", `It is running and ready${afterRestart(containersOf(status))}`);
  }
  if (unready && record(unready.state).running) {
    const claim = `Container ${text(unready.name)} is running, but is not ready`;
    return verdict("waiting", claim + afterRestart([unready]));
  }
  if (ready.status || unready) return verdict("waiting", "It is not ready", ready);
  return verdict("unknown", "Its status does not say whether its containers are ready");
}

/**
 * When a node is lost, the control plane sets `Ready` to False on its pods and touches nothing else. A kubelet
 * that does so while the containers are ready gives a reason, for a readiness gate.
 */
export function isLost(status: Fields): boolean {
  if (isFinished(status)) return false;
  const ready = condition(status, "Ready");
  const isMarked = ready.status === "False" && !ready.reason && holds(status, "ContainersReady");
  return isMarked || status.phase === "Unknown" || status.reason === "NodeLost";
}

export function lostPodHealth({ spec, status }: Parts): Health | undefined {
  if (!isLost(status)) return undefined;
  return verdict("failing", `Its node ${text(spec.nodeName)} has stopped reporting on it`, status);
}

/** The phase stays Running for a few seconds more, while the kubelet stops any sidecars. */
function hasSucceeded({ spec, status }: Parts, containers: Fields[]): boolean {
  if (isFinished(status)) return status.phase === "Succeeded";
  const isFinal = spec.restartPolicy === "Never" || spec.restartPolicy === "OnFailure";
  const exitedWell = ({ state }: Fields): boolean => record(record(state).terminated).exitCode === 0;
  const isMarked = condition(status, "Ready").reason === "PodCompleted";
  return (isFinal || isMarked) && containers.length > 0 && containers.every(exitedWell);
}

export const claimNames = (spec: Fields): string[] =>
  records(spec.volumes).flatMap((volume) => text(record(volume.persistentVolumeClaim).claimName) || []);

function unscheduled(spec: Fields, scheduled: Fields): Health {
  const claims = /persistent ?volume/i.test(text(scheduled.message)) ? claimNames(spec) : [];
  const need = claims.length > 0 ? `, and needs the claim ${claims.join(" and ")}` : "";
  return verdict("waiting", `It is not scheduled${need}`, scheduled);
}

export function podHealth(parts: Parts): Health {
  const { object, spec, status } = parts;
  const [inits, containers] = [records(status.initContainerStatuses), records(status.containerStatuses)];
  if (hasSucceeded(parts, containers)) return verdict("done", "It ran to completion");
  // An eviction or a node's shutdown is the cause, whatever the containers then exited with.
  if (status.phase === "Failed" && status.reason) return verdict("failing", "It failed", status);
  const lost = lostPodHealth(parts);
  if (lost) return lost;
  // Once the containers have ended, a sidecar's exit code is only the result of being stopped.
  const haveEnded = isFinished(status) || containers.every(({ state }) => record(state).terminated);
  for (const container of haveEnded ? [...containers, ...inits] : [...inits, ...containers]) {
    const failure = containerFailure(container) ?? restartLoop(container, parts);
    if (failure) return failure;
  }
  if (status.phase === "Failed") return verdict("failing", "It failed", status);
  const scheduled = condition(status, "PodScheduled");
  if (scheduled.status === "False") return unscheduled(spec, scheduled);
  if (status.phase !== "Pending") return readiness(status, containers);
  const init = holds(status, "Initialized") ? undefined : inits.find((one) => one.ready !== true);
  if (init)
    return verdict("waiting", `Init container ${text(init.name)} has not finished${afterRestart([init])}`);
  if (object.spec && !spec.nodeName && !scheduled.status && containers.length === 0) {
    return verdict("waiting", "It has no node: no scheduler has placed it yet");
  }
  return verdict("waiting", "Its containers have not started", record(record(containers[0]?.state).waiting));
}
