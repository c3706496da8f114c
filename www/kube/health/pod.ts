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
import { type Health, type Parts, verdict } from "./verdict.js";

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

function readiness(status: Fields, containers: Fields[]): Health {
  const ready = condition(status, "Ready");
  const unready = containers.find((container) => container.ready !== true);
  if (ready.status === "True" || (!ready.status && containers.length > 0 && !unready)) {
    return verdict("ok", "It is running and ready");
  }
  if (unready && record(unready.state).running) {
    return verdict("waiting", `Container ${text(unready.name)} is running, but is not ready`);
  }
  if (ready.status || unready) return verdict("waiting", "It is not ready", ready);
  return verdict("unknown", "Its status does not say whether its containers are ready");
}

export function podHealth({ status }: Parts): Health {
  if (status.phase === "Succeeded") return verdict("done", "It ran to completion");
  // An eviction or a node's shutdown is the cause, whatever the containers then exited with.
  if (status.phase === "Failed" && status.reason) return verdict("failing", "It failed", status);
  if (status.phase === "Unknown" || status.reason === "NodeLost") {
    return verdict("failing", "Its node has stopped reporting on it", status);
  }
  const [inits, containers] = [records(status.initContainerStatuses), records(status.containerStatuses)];
  // In a finished pod, a sidecar's exit code is only the result of being stopped.
  for (const container of isFinished(status) ? [...containers, ...inits] : [...inits, ...containers]) {
    const failure = containerFailure(container);
    if (failure) return failure;
  }
  if (status.phase === "Failed") return verdict("failing", "It failed", status);
  const scheduled = condition(status, "PodScheduled");
  if (scheduled.status === "False") return verdict("waiting", "It is not scheduled", scheduled);
  if (status.phase !== "Pending") return readiness(status, containers);
  const init = holds(status, "Initialized") ? undefined : inits.find((one) => one.ready !== true);
  if (init) return verdict("waiting", `Init container ${text(init.name)} has not finished`);
  return verdict("waiting", "Its containers have not started", record(record(containers[0]?.state).waiting));
}
