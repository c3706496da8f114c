// The status of a scheduled pod, as a kubelet writes it.
import type { Condition, Container, ContainerState, ContainerStatus, Pod } from "../objects.js";

export interface ContainerFacts {
  state: ContainerState;
  lastState?: ContainerState;
  ready: boolean;
  restartCount?: number;
}

export interface PodFacts {
  containers: ContainerStatus[];
  initContainers?: ContainerStatus[] | undefined;
  scheduledAt: string;
  /** When the pod last became ready, or stopped being so. */
  readinessSince: string;
  hostIP: string;
  podIP: string | undefined;
}

export function containerStatus({ name, image }: Container, facts: ContainerFacts): ContainerStatus {
  const { state, lastState = {}, ready, restartCount = 0 } = facts;
  const status = { name, image, ready, started: state.running !== undefined, restartCount, state, lastState };
  return status;
}

export function podStatus(facts: PodFacts): NonNullable<Pod["status"]> & { conditions: Condition[] } {
  const { containers, initContainers, scheduledAt, readinessSince, hostIP, podIP } = facts;
  const unready = containers.filter(({ ready }) => !ready).map(({ name }) => name);
  const readiness =
    unready.length === 0
      ? { status: "True" }
      : {
          status: "False",
          reason: "ContainersNotReady",
          message: `containers with unready status: [${unready.join(" ")}]`,
        };
  const hasStarted = ({ state, lastState }: ContainerStatus): boolean =>
    !state?.waiting || !!lastState?.terminated;
  const status = {
    phase: containers.every(hasStarted) ? "Running" : "Pending",
    hostIP,
    podIP,
    startTime: scheduledAt,
    conditions: [
      { type: "Initialized", status: "True", lastTransitionTime: scheduledAt },
      { type: "Ready", ...readiness, lastTransitionTime: readinessSince },
      { type: "ContainersReady", ...readiness, lastTransitionTime: readinessSince },
      { type: "PodScheduled", status: "True", lastTransitionTime: scheduledAt },
    ],
    containerStatuses: containers,
    ...(initContainers && { initContainerStatuses: initContainers }),
  };
  return status;
}
