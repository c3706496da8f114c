// Which log a request means. A run is a container's life from one start to its exit, and has one log.
import type { ContainerStatus, Pod, Termination } from "../objects.js";
import { Refusal } from "../replies.js";

export interface Run {
  pod: Pod;
  container: string;
  /** The container's restart count during this run. */
  number: number;
  startedAt: string | undefined;
  /** How it ended, if it has. */
  exit: Termination | undefined;
}

export const STATUS_LISTS = [
  "containerStatuses",
  "initContainerStatuses",
  "ephemeralContainerStatuses",
] as const;

const PULL_FAILURES: Record<string, string> = {
  ErrImagePull: "image can't be pulled",
  ImagePullBackOff: "trying and failing to pull image",
};

/** Chooses and refuses as the API server does. */
export function chooseContainer({ metadata, spec }: Pod, asked: string | null | undefined): string {
  const names = (list: unknown): string[] => (Array.isArray(list) ? list.map((item) => item?.name) : []);
  const all = [spec?.initContainers, spec?.containers, spec?.ephemeralContainers].flatMap(names);
  if (asked && all.includes(asked)) return asked;
  if (asked) throw new Refusal(400, `container ${asked} is not valid for pod ${metadata.name}`);
  const [only, ...others] = names(spec?.containers);
  if (only && others.length === 0) return only;
  const cure = only ? `choose one of: [${all.join(" ")}]` : "and the pod has no spec.containers";
  throw new Refusal(400, `a container name must be specified for pod ${metadata.name}, ${cure}`);
}

export function statusOf(pod: Pod, container: string): ContainerStatus | undefined {
  return STATUS_LISTS.flatMap((list) => pod.status?.[list] ?? []).find(
    (status) => status?.name === container,
  );
}

/** Chooses and refuses as a kubelet does. */
export function chooseRun(pod: Pod, container: string, previous: boolean): Run {
  const status = statusOf(pod, container);
  const subject = `container "${container}" in pod "${pod.metadata.name}"`;
  if (!status && pod.status?.phase === "Pending") throw new Refusal(400, `${subject} is not available`);
  // A test's pod need not have container statuses. Its containers then count as running.
  const { state = {}, lastState, restartCount = 0 } = status ?? {};
  const run = (number: number, exit: Termination | undefined): Run => {
    return { pod, container, number, exit, startedAt: (exit ?? state.running)?.startedAt };
  };
  // While a container waits to restart, its count still names the run that ended.
  if (lastState?.terminated && state.waiting) return run(restartCount, lastState.terminated);
  if (lastState?.terminated && previous) return run(restartCount - 1, lastState.terminated);
  if (previous) throw new Refusal(400, `previous terminated ${subject} not found`);
  if (!state.waiting) return run(restartCount, state.terminated);
  const { reason = "" } = state.waiting;
  throw new Refusal(400, `${subject} is waiting to start: ${PULL_FAILURES[reason] ?? reason}`);
}

/** Whether a run goes on, given its pod as it is stored now. */
export function isRunning(run: Run, pod: Pod | undefined): boolean {
  if (!pod || pod.metadata.uid !== run.pod.metadata.uid) return false;
  const { state, restartCount = 0 } = statusOf(pod, run.container) ?? {};
  const hasEnded = ["Succeeded", "Failed"].includes(pod.status?.phase ?? "");
  return restartCount === run.number && !state?.waiting && !state?.terminated && !hasEnded;
}
