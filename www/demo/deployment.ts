// One Deployment of the demo, with its ReplicaSets, as their controllers would roll it.
import { randomUUID } from "node:crypto";
import type { Nodes } from "./nodes.js";
import type { App } from "./plan.js";
import { Pod, podTemplate, type Revision } from "./pod.js";
import { ago, between, DAY, HOUR, type Subject, suffix, type World } from "./world.js";

const KEPT_REVISIONS = 3;
const SURGE = 0.25;

export class Deployment {
  readonly app: App;
  isRolling = false;
  readonly #world: World;
  readonly #nodes: Nodes;
  readonly #uid = randomUUID();
  readonly #created = ago(between(10 * DAY, 40 * DAY));
  readonly #major = between(1, 4);
  /** Oldest first. */
  readonly #old: Revision[] = [];
  #current: Revision;
  #pods: Pod[] = [];

  constructor(world: World, nodes: Nodes, app: App) {
    this.#world = world;
    this.#nodes = nodes;
    this.app = app;
    const age = app.trouble ? between(HOUR / 2, HOUR) : between(HOUR, 9 * DAY);
    this.#current = this.#revision(between(2, 30), ago(age));
    while (this.#pods.length < app.replicas) {
      this.#addPod(ago(age - between(0, 90))).inherit(nodes);
    }
    this.#write();
  }

  /** Replaces every pod with one of the next version, a quarter at a time, the new ones first. */
  async roll(): Promise<void> {
    this.isRolling = true;
    this.#old.push(this.#current);
    this.#current = this.#revision(this.#current.number + 1, ago(0));
    for (const { name } of this.#old.splice(0, this.#old.length + 1 - KEPT_REVISIONS)) {
      const metadata = { name, namespace: this.app.namespace };
      this.#world.remove({ apiVersion: "apps/v1", kind: "ReplicaSet", metadata });
    }
    const outdated = [...this.#pods];
    while (outdated.length > 0) {
      const wave = outdated.splice(0, Math.ceil(this.app.replicas * SURGE));
      const fresh = wave.map(() => this.#addPod());
      this.#write();
      const message = `Scaled up replica set ${this.#current.name} to ${this.app.replicas - outdated.length}`;
      this.#world.report(this.#subject(), {
        reason: "ScalingReplicaSet",
        message,
        from: "deployment-controller",
      });
      await Promise.all(fresh.map((pod) => pod.start(this.#nodes)));
      this.#pods = this.#pods.filter((pod) => !wave.includes(pod));
      this.#write();
      for (const pod of wave) void pod.terminate();
    }
    this.isRolling = false;
  }

  #revision(number: number, created: string): Revision {
    const { app } = this;
    const hash = suffix(9);
    const image = `registry.example.com/${app.namespace}/${app.name}:${this.#major}.${number}.0`;
    return { app, number, hash, image, created, name: `${app.name}-${hash}`, uid: randomUUID() };
  }

  #addPod(created?: string): Pod {
    const pod = new Pod(this.#world, this.#current, Pod.nameAmong(this.#current, this.#pods), created);
    this.#pods.push(pod);
    return pod;
  }

  #subject(): Subject {
    const metadata = { name: this.app.name, namespace: this.app.namespace, uid: this.#uid };
    return { apiVersion: "apps/v1", kind: "Deployment", metadata };
  }

  /** The server ignores a write that changes nothing, so all can be written each time. */
  #write(): void {
    const { name, replicas } = this.app;
    const counts = tally(this.#pods);
    const updatedReplicas = this.#pods.filter((pod) => pod.revision === this.#current).length;
    const available = counts.readyReplicas >= replicas;
    const progress =
      updatedReplicas === counts.replicas && available ? "NewReplicaSetAvailable" : "ReplicaSetUpdated";
    const { metadata, ...type } = this.#subject();
    this.#world.apply({
      ...type,
      metadata: {
        ...metadata,
        creationTimestamp: this.#created,
        labels: { app: name },
        ...numbered(this.#current),
      },
      spec: {
        replicas,
        selector: { matchLabels: { app: name } },
        strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: "25%", maxUnavailable: 0 } },
        template: podTemplate(this.#current),
      },
      status: {
        ...counts,
        updatedReplicas,
        conditions: [
          { type: "Available", status: available ? "True" : "False" },
          { type: "Progressing", status: "True", reason: progress },
        ],
      },
    });
    for (const revision of [...this.#old.slice(-1), this.#current]) this.#writeReplicaSet(revision);
  }

  #writeReplicaSet(revision: Revision): void {
    const { name, uid, created, hash } = revision;
    const template = podTemplate(revision, { "pod-template-hash": hash });
    const { labels } = template.metadata;
    const status = tally(this.#pods.filter((pod) => pod.revision === revision));
    const owner = { apiVersion: "apps/v1", kind: "Deployment", name: this.app.name, uid: this.#uid };
    this.#world.apply({
      apiVersion: "apps/v1",
      kind: "ReplicaSet",
      metadata: {
        name,
        namespace: this.app.namespace,
        uid,
        creationTimestamp: created,
        labels,
        ownerReferences: [{ ...owner, controller: true }],
        ...numbered(revision),
      },
      spec: { replicas: status.replicas, selector: { matchLabels: labels }, template },
      status,
    });
  }
}

function numbered({ number }: Revision) {
  return { annotations: { "deployment.kubernetes.io/revision": String(number) } };
}

function tally(pods: Pod[]) {
  const ready = pods.filter((pod) => pod.isReady).length;
  return { replicas: pods.length, readyReplicas: ready, availableReplicas: ready };
}
