// What a pod says about one container. A run is the container's life from one start to its exit. Each run
// has a log of its own, and is known by the restart count that the container had during it.
import { Fault } from "../../lib/errors/fault.js";

interface Spec {
  name: string;
  restartPolicy?: string;
  restartPolicyRules?: unknown[];
}

interface State {
  waiting?: { reason?: string };
  running?: { startedAt?: string };
  terminated?: { exitCode?: number; startedAt?: string };
}

interface Status {
  name: string;
  restartCount?: number;
  state?: State;
  lastState?: State;
}

interface Pod {
  kind?: string;
  metadata?: {
    uid: string;
    resourceVersion: string;
    deletionTimestamp?: string;
    annotations?: Record<string, string>;
  };
  spec?: {
    restartPolicy?: string;
    containers?: Spec[];
    initContainers?: Spec[];
    ephemeralContainers?: Spec[];
  };
  status?: {
    phase?: string;
    containerStatuses?: Status[];
    initContainerStatuses?: Status[];
    ephemeralContainerStatuses?: Status[];
  };
}

export interface ContainerView {
  name: string;
  podUid: string;
  podVersion: string;
  isPodDeleted: boolean;
  /** "unknown" if the pod has no status for it. */
  state: "unknown" | "unstarted" | "running" | "exited";
  /** Why it has not started. */
  reason: string | undefined;
  /** Whether it will never start again. */
  isFinal: boolean;
  /** Whether a failure is followed by another start. */
  mayRestart: boolean;
  /** The latest run. */
  run: number;
  /** The run whose log the node gives for `previous=true`. */
  previousRun: number | undefined;
  /** When the latest run started, and when the previous one did. */
  startedAt: string | undefined;
  previousStartedAt: string | undefined;
}

export function viewContainer(object: unknown, asked: string | undefined): ContainerView {
  const pod = (object ?? {}) as Pod;
  const { metadata, status: podStatus = {} } = pod;
  if (pod.kind !== "Pod" || !metadata) throw new Fault("unreadable");
  const spec = chooseContainer(pod, asked);
  const { containerStatuses, initContainerStatuses, ephemeralContainerStatuses, phase = "" } = podStatus;
  const status = [containerStatuses, initContainerStatuses, ephemeralContainerStatuses]
    .flat()
    .find((status) => status?.name === spec.name);
  const { restartCount: run = 0, state: { waiting, running, terminated } = {}, lastState } = status ?? {};
  const hasPodEnded = ["Succeeded", "Failed"].includes(phase);
  const isPodDeleted = Boolean(metadata.deletionTimestamp);

  let state: ContainerView["state"] = status ? "running" : "unknown";
  if (waiting && !lastState?.terminated && run === 0) state = "unstarted";
  else if (waiting || terminated || hasPodEnded) state = "exited";
  return {
    name: spec.name,
    podUid: metadata.uid,
    podVersion: metadata.resourceVersion,
    isPodDeleted,
    state,
    reason: waiting?.reason,
    isFinal: hasPodEnded || (terminated !== undefined && !restartsAfter(pod, spec, terminated.exitCode ?? 0)),
    mayRestart: restartsAfter(pod, spec, 1),
    run,
    // While a container waits to restart, its last state is that of the latest run.
    previousRun: lastState?.terminated && (waiting ? run : run - 1),
    startedAt: (running ?? terminated)?.startedAt,
    previousStartedAt: lastState?.terminated?.startedAt,
  };
}

/** The names of all of a pod's containers, in the order in which they start. */
export function containerNames(pod: unknown): string[] {
  const { initContainers = [], containers = [], ephemeralContainers = [] } = (pod as Pod).spec ?? {};
  return [...initContainers, ...containers, ...ephemeralContainers].map(({ name }) => name);
}

/** Like kubectl, it honours the pod's annotation for a default. */
function chooseContainer({ metadata, spec }: Pod, asked: string | undefined): Spec {
  const main = spec?.containers ?? [];
  const all = [...main, ...(spec?.initContainers ?? []), ...(spec?.ephemeralContainers ?? [])];
  const wanted = asked ?? metadata?.annotations?.["kubectl.kubernetes.io/default-container"];
  const chosen = all.find(({ name }) => name === wanted) ?? (!asked && main.length === 1 && main[0]);
  if (chosen) return chosen;
  if (all.length === 0) throw new Fault("no-containers");
  const names = all.map(({ name }) => `"${name}"`).join(", ");
  throw new Fault(asked ? "unknown-container" : "container-needed", 0, names);
}

function restartsAfter({ spec }: Pod, container: Spec, exitCode: number): boolean {
  if (spec?.ephemeralContainers?.includes(container)) return false;
  // Rules may restart it for some exit codes. If they do not, the pod's phase will say so.
  if (container.restartPolicyRules?.length || container.restartPolicy === "Always") return true;
  const policy = container.restartPolicy ?? spec?.restartPolicy ?? "Always";
  if (policy === "Never") return false;
  return exitCode !== 0 || (policy === "Always" && !spec?.initContainers?.includes(container));
}
