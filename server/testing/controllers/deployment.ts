// The controller of one Deployment: it rolls pods from its old ReplicaSets to the current one.
import type { Engine } from "../engine.js";
import type { Deployment, Pod } from "../objects.js";
import { DeploymentStatus } from "./deployment-status.js";
import type { Host } from "./host.js";
import { REVISION, ReplicaSet } from "./replica-set.js";
import { type Limits, limitsOf, nextStep, shareOut } from "./rollout.js";

/** It stands for a quota, so that a mistyped count cannot use up the memory. */
const MOST_REPLICAS = 5000;

export class DeploymentController {
  readonly #engine: Engine;
  readonly #host: Host;
  readonly #status = new DeploymentStatus();
  #manifest: Deployment;
  /** By revision, so the last is the current one. */
  #sets: ReplicaSet[] = [];
  /** The `replicas` that the ReplicaSets were last sized for. */
  #sizedFor = 0;
  #syncIsDue = false;
  #isDeleted = false;

  constructor(engine: Engine, host: Host, manifest: Deployment) {
    this.#engine = engine;
    this.#host = host;
    this.#manifest = manifest;
  }

  get uid(): string | undefined {
    return this.#manifest.metadata.uid;
  }

  /** Takes the Deployment as it is stored now. */
  update(manifest: Deployment): void {
    this.#manifest = manifest;
    this.#sync();
  }

  /** Deletes the ReplicaSets and the pods, as the garbage collector would. */
  delete(): void {
    this.#isDeleted = true;
    for (const set of this.#sets.splice(0)) set.delete();
  }

  replicaSetEdited(name: string): void {
    this.#sets.find((set) => set.name === name)?.write(true);
  }

  podEdited(name: string, stored: Pod | undefined): void {
    const set = this.#sets.find(({ pods }) => pods.has(name));
    set?.pods.get(name)?.edited(stored);
    if (!stored) set?.pods.delete(name);
    set?.podChanged();
  }

  readonly #scheduleSync = (): void => {
    if (this.#syncIsDue) return;
    this.#syncIsDue = true;
    const sync = (): void => {
      this.#syncIsDue = false;
      if (!this.#isDeleted) this.#sync();
    };
    this.#host.schedule(sync, this.#manifest);
  };

  #sync(): void {
    const limits = limitsOf(this.#manifest);
    let failure: string | undefined;
    try {
      this.#reconcile(limits);
    } catch (error) {
      // The server validates no Deployment, so it may refuse what is made from one.
      failure = (error as Error).message;
    }
    for (const set of this.#sets) set.write();
    const { metadata } = this.#manifest;
    const revision = this.#sets.at(-1)?.revision;
    const annotations = revision
      ? { ...metadata.annotations, [REVISION]: String(revision) }
      : metadata.annotations;
    const status = this.#status.next(this.#manifest, limits, this.#sets, failure, this.#host.now());
    this.#engine.apply({ ...this.#manifest, metadata: { ...metadata, annotations }, status });
  }

  #reconcile(limits: Limits): void {
    const { template, paused, revisionHistoryLimit = 10 } = this.#manifest.spec ?? {};
    const { containers = [], initContainers = [] } = template?.spec ?? {};
    if (containers.length === 0) throw new Error("spec.template.spec.containers is required");
    if (![...containers, ...initContainers].every((container) => container?.name))
      throw new Error("each container needs a name");
    if (limits.replicas > MOST_REPLICAS) throw new Error(`exceeded quota: at most ${MOST_REPLICAS} replicas`);
    if (limits.replicas !== this.#sizedFor) {
      for (const [set, replicas] of shareOut(limits, this.#sets)) this.#resize(set, replicas);
      this.#sizedFor = limits.replicas;
    }
    // This replaces the pods that someone deleted.
    for (const set of this.#sets) set.scale(set.replicas);
    if (paused) return;

    const current = this.#makeCurrent(JSON.stringify(template));
    const old = this.#sets.slice(0, -1);
    for (let step = nextStep(limits, current, old); step; step = nextStep(limits, current, old)) {
      this.#resize(...step);
    }
    const expired = old.filter(
      (set, index) => set.replicas === 0 && index < old.length - revisionHistoryLimit,
    );
    for (const set of expired) set.delete();
    this.#sets = this.#sets.filter((set) => !expired.includes(set));
  }

  /** Makes the ReplicaSet of this template the latest revision. A rollback uses the old one again. */
  #makeCurrent(source: string): ReplicaSet {
    const latest = this.#sets.at(-1);
    if (latest?.source === source) return latest;
    const revision = (latest?.revision ?? 0) + 1;
    const current =
      this.#sets.find((set) => set.source === source) ??
      new ReplicaSet(this.#engine, this.#host, this.#manifest, revision, this.#scheduleSync);
    current.revision = revision;
    this.#sets = [...this.#sets.filter((set) => set !== current), current];
    return current;
  }

  #resize(set: ReplicaSet, replicas: number): void {
    if (replicas === set.replicas) return;
    const direction = replicas > set.replicas ? "up" : "down";
    const message = `Scaled ${direction} replica set ${set.name} from ${set.replicas} to ${replicas}`;
    set.scale(replicas);
    this.#host.report?.(this.#manifest, "ScalingReplicaSet", message);
  }
}
