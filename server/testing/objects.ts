// The parts of Kubernetes objects that the simulated controllers read and write.

export interface Metadata {
  name: string;
  namespace?: string | undefined;
  uid?: string | undefined;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string | undefined;
  labels?: Record<string, string>;
  annotations?: Record<string, string> | undefined;
}

/** Enough to find an object. */
export interface Subject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastUpdateTime?: string;
  lastTransitionTime?: string;
}

export interface Container {
  name: string;
  image?: string;
  restartPolicy?: string;
  resources?: { requests?: Record<string, string>; limits?: Record<string, string> };
}

export interface Termination {
  reason: string;
  exitCode: number;
  startedAt?: string | undefined;
  finishedAt?: string;
}

export interface ContainerState {
  waiting?: { reason?: string; message?: string };
  running?: { startedAt?: string };
  terminated?: Termination;
}

export interface ContainerStatus {
  name: string;
  ready?: boolean;
  restartCount?: number;
  state?: ContainerState;
  lastState?: ContainerState;
}

export interface PodSpec {
  containers?: Container[];
  initContainers?: Container[];
  ephemeralContainers?: Container[];
  nodeName?: string | undefined;
  tolerations?: object[];
}

export interface Pod extends Subject {
  spec?: PodSpec;
  status?: {
    phase?: string;
    conditions?: Condition[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
    ephemeralContainerStatuses?: ContainerStatus[];
  };
}

export interface PodTemplate {
  metadata?: Omit<Metadata, "name">;
  spec?: PodSpec;
}

export interface Deployment extends Subject {
  spec?: {
    replicas?: number;
    paused?: boolean;
    progressDeadlineSeconds?: number;
    revisionHistoryLimit?: number;
    selector?: { matchLabels?: Record<string, string> };
    strategy?: {
      type?: string;
      rollingUpdate?: { maxSurge?: number | string; maxUnavailable?: number | string };
    };
    template?: PodTemplate;
  };
  status?: { replicas?: number; updatedReplicas?: number };
}

export function podNamed(namespace: string | undefined, name: string): Subject {
  return { apiVersion: "v1", kind: "Pod", metadata: { namespace, name } };
}

/** A time in epoch milliseconds, as the API writes it: in whole seconds. */
export function timestamp(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}

export function randomText(alphabet: string, length: number): string {
  let text = "";
  while (text.length < length) text += alphabet[Math.floor(Math.random() * alphabet.length)];
  return text;
}

/** The letters that Kubernetes ends generated names with. */
export function nameSuffix(length: number): string {
  return randomText("bcdfghjklmnpqrstvwxz2456789", length);
}
