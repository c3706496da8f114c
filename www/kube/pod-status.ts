import {
  condition,
  count,
  type Fields,
  holds,
  isFinished,
  isRecord,
  isSidecar,
  record,
  records,
  text,
} from "./fields.js";

const stateOf = (container: Fields): Fields => record(container.state);
const waitingReason = (container: Fields): string => text(record(stateOf(container).waiting).reason);

/** The word for a container that has ended, or "". */
function endWord(container: Fields): string {
  const ended = stateOf(container).terminated;
  if (!isRecord(ended)) return "";
  const signal = count(ended.signal);
  return text(ended.reason) || (signal ? `Signal:${signal}` : `ExitCode:${count(ended.exitCode)}`);
}

const exitCode = (container: Fields): number => count(record(stateOf(container).terminated).exitCode);

/** The word for the first init container that holds the pod up, or "". */
function initWord(spec: Fields, status: Fields): string {
  const declared = records(spec.initContainers);
  const sidecars = new Set(declared.filter(isSidecar).map(({ name }) => name));
  for (const [index, init] of records(status.initContainerStatuses).entries()) {
    const end = endWord(init);
    if ((end && exitCode(init) === 0) || (sidecars.has(init.name) && init.started === true)) continue;
    const waiting = waitingReason(init) === "PodInitializing" ? "" : waitingReason(init);
    return `Init:${end || waiting || `${index}/${declared.length}`}`;
  }
  return "";
}

function phaseWord(status: Fields): string {
  const isGated = condition(status, "PodScheduled").reason === "SchedulingGated";
  return isGated ? "SchedulingGated" : text(status.reason) || text(status.phase);
}

/**
 * The word that `kubectl get pods` prints under STATUS, or "" for a pod that has no status.
 *
 *     podStatus(pod); // "Init:1/2", "CrashLoopBackOff", "Terminating"
 */
export function podStatus(pod: unknown): string {
  const { metadata, spec, status: given } = record(pod);
  const status = record(given);
  if (record(metadata).deletionTimestamp) {
    if (status.reason === "NodeLost") return "Unknown";
    if (!isFinished(status)) return "Terminating";
  }
  const init = initWord(record(spec), status);
  if (init && !holds(status, "Initialized")) return init;

  const containers = records(status.containerStatuses);
  const word =
    containers.map((one) => waitingReason(one) || endWord(one)).find(Boolean) || init || phaseWord(status);
  const isServing = containers.some((one) => one.ready === true && stateOf(one).running);
  // A pod has not completed while another of its containers is serving.
  if (word === "Completed" && isServing) return holds(status, "Ready") ? "Running" : "NotReady";
  return word;
}
