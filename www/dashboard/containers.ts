import type { KubeObject } from "../lib/index.js";

export interface Ending {
  readonly exitCode?: number;
  readonly reason?: string;
  readonly message?: string;
  readonly finishedAt?: string;
}

interface ContainerState {
  readonly running?: { readonly startedAt?: string };
  readonly waiting?: { readonly reason?: string; readonly message?: string };
  readonly terminated?: Ending;
}

interface ContainerStatus {
  readonly name: string;
  readonly ready?: boolean;
  readonly restartCount?: number;
  readonly state?: ContainerState;
  readonly lastState?: ContainerState;
}

export interface Container {
  readonly name: string;
  readonly image: string | undefined;
  readonly role: "" | "init" | "ephemeral";
  /** `undefined` in a template, and until the pod's node reports. */
  readonly status: ContainerStatus | undefined;
}

const LISTS = [
  ["init", "initContainers", "initContainerStatuses"],
  ["", "containers", "containerStatuses"],
  ["ephemeral", "ephemeralContainers", "ephemeralContainerStatuses"],
] as const;
const STARTING = [undefined, "ContainerCreating", "PodInitializing"];

/** A custom resource may hold anything under a familiar name. */
export const itemsOf = <T>(list: unknown): T[] =>
  Array.isArray(list) ? list.filter((item) => typeof item === "object" && item !== null) : [];

export const isPod = ({ apiVersion, kind }: KubeObject): boolean => kind === "Pod" && apiVersion === "v1";

/** The containers of a pod, or of a workload's template. */
export function containersOf(object: KubeObject): Container[] {
  const { spec, status } = object;
  const podSpec = isPod(object) ? spec : (spec?.jobTemplate?.spec ?? spec)?.template?.spec;
  return LISTS.flatMap(([role, specs, statuses]) =>
    itemsOf<{ name: string; image?: string }>(podSpec?.[specs]).map(({ name, image }) => ({
      name,
      image,
      role,
      status: itemsOf<ContainerStatus>(status?.[statuses]).find((one) => one.name === name),
    })),
  );
}

export const isFailing = ({ status }: Container): boolean =>
  Boolean(status?.state?.terminated?.exitCode) || !STARTING.includes(status?.state?.waiting?.reason);

/** The container whose log most likely matters: one in trouble, or else the one that kubectl would choose. */
export function defaultContainer(containers: readonly Container[], pod: KubeObject): Container | undefined {
  const annotated = pod.metadata.annotations?.["kubectl.kubernetes.io/default-container"];
  return (
    containers.find((container) => container.role !== "ephemeral" && isFailing(container)) ??
    containers.find(({ role, status }) => role !== "ephemeral" && status?.state?.running && !status.ready) ??
    containers.find(({ name }) => name === annotated) ??
    containers.find(({ role }) => !role)
  );
}
