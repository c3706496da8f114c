// One pod of the demo, as a scheduler and a kubelet would take it through its life.
import { randomUUID } from "node:crypto";
import type { Node, Nodes } from "./nodes.js";
import type { App } from "./plan.js";
import { ago, between, type Subject, suffix, type World } from "./world.js";

/** A version of an application: one ReplicaSet. */
export interface Revision {
  app: App;
  number: number;
  name: string;
  uid: string;
  hash: string;
  image: string;
  created: string;
}

type Stage = "unscheduled" | "creating" | "starting" | "ready" | "crashed" | "backing-off";

export function podTemplate({ app, image }: Revision, extraLabels: object = {}) {
  const gpu = app.trouble === "unschedulable" ? { "example.com/gpu": "4" } : {};
  const container = {
    name: app.name,
    image,
    ports: [{ name: "http", containerPort: 8080, protocol: "TCP" }],
    envFrom: [{ configMapRef: { name: `${app.name}-config` } }],
    resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "512Mi", ...gpu } },
    readinessProbe: { httpGet: { path: "/ready", port: "http" }, periodSeconds: 5 },
  };
  return {
    metadata: { labels: { app: app.name, ...extraLabels } },
    spec: { containers: [container], restartPolicy: "Always", serviceAccountName: "default" },
  };
}

export class Pod {
  readonly revision: Revision;
  readonly #world: World;
  readonly #name: string;
  readonly #uid = randomUUID();
  readonly #created: string;
  #stage: Stage = "unscheduled";
  #since: string;
  #node: Node | undefined;
  #address: string | undefined;
  #restarts = 0;
  #lastCrash: string | undefined;
  #deleted: string | undefined;

  constructor(world: World, revision: Revision, name: string, created = ago(0)) {
    this.#world = world;
    this.revision = revision;
    this.#name = name;
    this.#created = created;
    this.#since = created;
  }

  /** A name that none of `others` has. */
  static nameAmong(revision: Revision, others: Iterable<Pod>): string {
    const name = `${revision.name}-${suffix(5)}`;
    return [...others].some((pod) => pod.#name === name) ? Pod.nameAmong(revision, others) : name;
  }

  get isReady(): boolean {
    return this.#stage === "ready";
  }

  /** Writes the pod as one that was there before the demo began. */
  inherit(nodes: Nodes): void {
    const { trouble } = this.revision.app;
    if (trouble !== "unschedulable") {
      this.#place(nodes);
      this.#stage = trouble === "crashes" ? "backing-off" : "ready";
      this.#restarts = trouble === "crashes" ? 14 : Math.max(0, between(-20, 2));
      if (this.#restarts > 0) this.#lastCrash = trouble ? ago(40) : this.#created;
    }
    this.#write();
    if (trouble === "crashes") void this.#crashLoop();
    if (trouble === "unschedulable") void this.#waitForNode(nodes);
  }

  /** Resolves once the pod is ready. */
  async start(nodes: Nodes): Promise<void> {
    this.#write();
    await this.#world.pause(0.6);
    this.#place(nodes);
    this.#enter("creating");
    const assigned = `Successfully assigned ${this.revision.app.namespace}/${this.#name} to ${this.#node?.name}`;
    this.#report("Scheduled", assigned, "default-scheduler");
    await this.#world.pause(2);
    this.#report("Pulled", `Successfully pulled image "${this.revision.image}"`);
    this.#enter("starting");
    this.#report("Started", `Started container ${this.revision.app.name}`);
    await this.#world.pause(2);
    this.#enter("ready");
  }

  async terminate(): Promise<void> {
    this.#deleted = ago(-30);
    this.#write();
    this.#report("Killing", `Stopping container ${this.revision.app.name}`);
    await this.#world.pause(2.5);
    this.#world.remove(this.#subject());
  }

  async #crashLoop(): Promise<void> {
    for (;;) {
      const message = `Back-off restarting failed container ${this.revision.app.name} in pod ${this.#name}`;
      this.#world.report(this.#subject(), { reason: "BackOff", message, from: "kubelet", warning: true });
      await this.#world.pause(20);
      this.#restarts++;
      this.#enter("starting");
      this.#report("Started", `Started container ${this.revision.app.name}`);
      await this.#world.pause(2);
      this.#lastCrash = ago(0);
      this.#enter("crashed");
      await this.#world.pause(2);
      this.#enter("backing-off");
    }
  }

  async #waitForNode(nodes: Nodes): Promise<void> {
    const count = nodes.workers.length;
    const message = `0/${count} nodes are available: ${count} Insufficient example.com/gpu.`;
    for (;;) {
      const report = { reason: "FailedScheduling", message, from: "default-scheduler", warning: true };
      this.#world.report(this.#subject(), report);
      await this.#world.pause(20);
    }
  }

  #place(nodes: Nodes): void {
    this.#node = nodes.choose();
    this.#address = this.#node.nextPodAddress();
  }

  #enter(stage: Stage): void {
    this.#stage = stage;
    this.#since = ago(0);
    this.#write();
  }

  #report(reason: string, message: string, from = "kubelet"): void {
    if (this.revision.app.filler && reason !== "Started") return;
    this.#world.report(this.#subject(), { reason, message, from });
  }

  #subject(): Subject {
    const metadata = { name: this.#name, namespace: this.revision.app.namespace, uid: this.#uid };
    return { apiVersion: "v1", kind: "Pod", metadata };
  }

  #write(): void {
    const { name, uid, hash } = this.revision;
    const { metadata, spec } = podTemplate(this.revision, { "pod-template-hash": hash });
    this.#world.apply({
      apiVersion: "v1",
      kind: "Pod",
      metadata: {
        ...this.#subject().metadata,
        labels: metadata.labels,
        creationTimestamp: this.#created,
        deletionTimestamp: this.#deleted,
        ownerReferences: [{ apiVersion: "apps/v1", kind: "ReplicaSet", name, uid, controller: true }],
      },
      spec: { ...spec, nodeName: this.#node?.name },
      status: this.#status(),
    });
  }

  #status(): object {
    if (!this.#node) {
      const stuck = [{ type: "PodScheduled", status: "False", reason: "Unschedulable" }];
      return { phase: "Pending", qosClass: "Burstable", conditions: this.revision.app.trouble && stuck };
    }
    const creating = this.#stage === "creating";
    const ready = this.isReady;
    const crash = { terminated: { reason: "Error", exitCode: 1, finishedAt: this.#lastCrash } };
    const states: Partial<Record<Stage, object>> = {
      creating: { waiting: { reason: "ContainerCreating" } },
      crashed: crash,
      "backing-off": {
        waiting: { reason: "CrashLoopBackOff", message: "back-off restarting failed container" },
      },
    };
    const container = {
      name: this.revision.app.name,
      image: this.revision.image,
      ready,
      restartCount: this.#restarts,
      state: states[this.#stage] ?? { running: { startedAt: this.#since } },
      lastState: this.#lastCrash ? crash : {},
    };
    return {
      phase: creating ? "Pending" : "Running",
      qosClass: "Burstable",
      hostIP: this.#node.address,
      podIP: creating ? undefined : this.#address,
      startTime: this.#created,
      conditions: [
        { type: "PodScheduled", status: "True", lastTransitionTime: this.#created },
        { type: "Ready", status: ready ? "True" : "False", lastTransitionTime: this.#since },
      ],
      containerStatuses: [container],
    };
  }
}
