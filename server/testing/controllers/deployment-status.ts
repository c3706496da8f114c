// A Deployment's status, with the counts and conditions that the real controller writes.
import { type Condition, type Deployment, timestamp } from "../objects.js";
import type { ReplicaSet } from "./replica-set.js";
import { type Limits, sum } from "./rollout.js";

type Verdict = readonly [status: string, reason: string, message: string];

const AVAILABLE: Verdict = ["True", "MinimumReplicasAvailable", "Deployment has minimum availability."];
const UNAVAILABLE: Verdict = [
  "False",
  "MinimumReplicasUnavailable",
  "Deployment does not have minimum availability.",
];
const PAUSED: Verdict = ["Unknown", "DeploymentPaused", "Deployment is paused"];

export class DeploymentStatus {
  readonly #conditions = new Map<string, Condition>();
  #last = { revision: 0, updated: 0, old: 0, ready: 0 };
  #progressedAt = 0;
  /** The last revision that was rolled out whole. Later failures of its pods are not a failed rollout. */
  #completed = 0;

  /** `sets` ends with the current ReplicaSet. `failure` is why pods cannot be made. */
  next(
    deployment: Deployment,
    limits: Limits,
    sets: readonly ReplicaSet[],
    failure: string | undefined,
    now: number,
  ): object {
    const { paused, progressDeadlineSeconds = 600, strategy } = deployment.spec ?? {};
    const current = sets.at(-1);
    const [replicas, ready] = [sum(sets, (set) => set.pods.size), sum(sets, (set) => set.ready)];
    const [revision, updated] = [current?.revision ?? 0, current?.pods.size ?? 0];

    const [last, old] = [this.#last, replicas - updated];
    if (
      paused ||
      revision > last.revision ||
      updated > last.updated ||
      old < last.old ||
      ready > last.ready
    ) {
      this.#progressedAt = now;
    }
    this.#last = { revision, updated, old, ready };
    if (old === 0 && ready === limits.replicas) this.#completed = revision;

    const needed = strategy?.type === "Recreate" ? limits.replicas : limits.fewestReady;
    this.#set("Available", ready >= needed ? AVAILABLE : UNAVAILABLE, now);
    const deadline = this.#progressedAt + progressDeadlineSeconds * 1000;
    const about = (words: string): string => `ReplicaSet "${current?.name}" ${words}.`;
    if (paused) {
      this.#set("Progressing", PAUSED, now);
    } else if (current && this.#completed === revision) {
      this.#set("Progressing", ["True", "NewReplicaSetAvailable", about("has successfully progressed")], now);
    } else if (current && now > deadline) {
      this.#set(
        "Progressing",
        ["False", "ProgressDeadlineExceeded", about("has timed out progressing")],
        deadline,
      );
    } else if (current) {
      this.#set("Progressing", ["True", "ReplicaSetUpdated", about("is progressing")], now);
    }
    if (failure) this.#set("ReplicaFailure", ["True", "FailedCreate", failure], now);
    else this.#conditions.delete("ReplicaFailure");

    // The API leaves out a count of zero.
    return {
      observedGeneration: deployment.metadata.generation,
      replicas: replicas || undefined,
      updatedReplicas: updated || undefined,
      readyReplicas: ready || undefined,
      availableReplicas: ready || undefined,
      unavailableReplicas: replicas - ready || undefined,
      conditions: [...this.#conditions.values()],
    };
  }

  #set(type: string, [status, reason, message]: Verdict, time: number): void {
    const before = this.#conditions.get(type);
    if (before?.message === message) return;
    const lastUpdateTime = timestamp(Math.max(0, time));
    const lastTransitionTime = (before?.status === status && before.lastTransitionTime) || lastUpdateTime;
    this.#conditions.set(type, { type, status, reason, message, lastUpdateTime, lastTransitionTime });
  }
}
