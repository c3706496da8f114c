// What the controllers need from the cluster that they run in. The test server and the demo each have one.
import type { Pod, PodSpec, Subject } from "../objects.js";

export interface Host {
  /** In epoch milliseconds. */
  now(): number;
  /** Creates a pod and takes it through its life, as a scheduler and a kubelet would. */
  runPod(owner: PodOwner, name: string): RunningPod;
  /** Calls `sync`, at once or soon. It is asked when a Deployment's pods have changed. */
  schedule(sync: () => void, deployment: Subject): void;
  /** Records an Event about a Deployment. */
  report?(deployment: Subject, reason: string, message: string): void;
}

export interface PodOwner {
  readonly namespace: string | undefined;
  readonly labels: Record<string, string>;
  readonly spec: PodSpec;
  /** A pod of this owner, with no uid, node or status yet. */
  podManifest(name: string): Pod;
  /** To be called when a pod's status has changed. */
  podChanged(): void;
}

export interface RunningPod {
  readonly isReady: boolean;
  /** Deletes the pod, at once or after a grace period. */
  terminate(): void;
  /** Someone else changed the pod, or with `undefined` deleted it. */
  edited(stored: Pod | undefined): void;
}
