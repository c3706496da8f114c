// One pod of the demo, as a scheduler and a kubelet would take it through its life.
import { randomUUID } from "node:crypto";
import type { PodOwner, RunningPod } from "../testing/controllers/host.js";
import { containerStatus, podStatus } from "../testing/controllers/pod-status.js";
import {
  type ContainerState,
  type Pod,
  type Subject,
  type Termination,
  timestamp,
} from "../testing/objects.js";
import type { Node, Nodes, Resident } from "./nodes.js";
import { crashOf, GPU, isFiller } from "./plan.js";
import { ago, between, type World } from "./world.js";

type Stage = "unscheduled" | "creating" | "starting" | "ready" | "crashed" | "backing-off";

export interface PodServices {
  world: World;
  nodes: Nodes;
  /** Told when a pod is gone. */
  forget(pod: DemoPod): void;
}

export class DemoPod implements RunningPod, Resident {
  readonly name: string;
  readonly owner: PodOwner;
  readonly load = Math.random();
  readonly #services: PodServices;
  readonly #uid = randomUUID();
  readonly #created: string;
  #stage: Stage = "unscheduled";
  #node: Node | undefined;
  #address: string | undefined;
  #readinessSince: string;
  /** These three are about the first container. Any other just runs. */
  #startedAt: string;
  #restarts = 0;
  #lastExit: Termination | undefined;
  #deleted: string | undefined;
  #isGone = false;

  /** A pod made in the past starts as it would be by now. */
  constructor(services: PodServices, owner: PodOwner, name: string) {
    this.#services = services;
    this.owner = owner;
    this.name = name;
    const { world } = services;
    this.#created = timestamp(world.now() + (world.isInThePast ? between(0, 90_000) : 0));
    this.#startedAt = this.#created;
    this.#readinessSince = this.#created;
    if (world.isInThePast && !this.#needsGpu) this.#inherit();
    this.#write();
    if (this.#needsGpu) void this.#waitForNode();
    else if (!world.isInThePast) void this.#start();
    else if (this.#crash) void this.#inheritCrashLoop();
  }

  get isReady(): boolean {
    return this.#stage === "ready" && this.#node?.isReady === true;
  }

  get namespace(): string | undefined {
    return this.owner.namespace;
  }

  get isRunning(): boolean {
    return this.#stage === "ready" || this.#stage === "starting";
  }

  get #subject(): Subject {
    return {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: this.name, namespace: this.namespace, uid: this.#uid },
    };
  }

  terminate(): void {
    this.#deleted = ago(-30);
    this.#write();
    this.#report("Killing", `Stopping container ${this.#main.name}`);
    void this.#services.world.pause(2.5).then(() => {
      this.#services.world.remove(this.#subject);
      this.#leave();
    });
  }

  edited(stored: Pod | undefined): void {
    if (!stored) this.#leave();
  }

  /** Its node became ready, or stopped being so. */
  nodeChanged(): void {
    this.#readinessSince = ago(0);
    this.#write();
    this.owner.podChanged();
  }

  get #main() {
    return this.owner.spec.containers?.[0] ?? { name: "" };
  }

  get #crash() {
    return crashOf(this.#main.image);
  }

  get #needsGpu(): boolean {
    return this.#main.resources?.limits?.[GPU] !== undefined;
  }

  #inherit(): void {
    this.#place();
    // An application that crashes only since it was rolled out was ready at first.
    this.#stage = this.#crash?.atOnce ? "starting" : "ready";
    this.#restarts = this.#crash ? 0 : Math.max(0, between(-20, 2));
    if (this.#restarts === 0) return;
    this.#startedAt = timestamp(Date.parse(this.#created) + between(300_000, 1_200_000));
    this.#readinessSince = this.#startedAt;
    this.#lastExit = { reason: "Error", exitCode: 1, startedAt: this.#created, finishedAt: this.#startedAt };
  }

  async #inheritCrashLoop(): Promise<void> {
    // This leaves the past.
    await Promise.resolve();
    this.#restarts = between(9, 14);
    this.#lastExit = { reason: "Error", exitCode: 1, startedAt: ago(42), finishedAt: ago(40) };
    this.#enter("backing-off");
    await this.#crashLoop();
  }

  async #start(): Promise<void> {
    await this.#pause(0.6);
    this.#place();
    this.#enter("creating");
    this.#report(
      "Scheduled",
      `Successfully assigned ${this.namespace}/${this.name} to ${this.#node?.name}`,
      "default-scheduler",
    );
    await this.#pause(2);
    this.#report("Pulled", `Successfully pulled image "${this.#main.image}"`);
    await this.#run();
    if (this.#crash) await this.#crashLoop();
  }

  /** Starts the first container, and resolves when it is ready or has crashed. */
  async #run(): Promise<void> {
    this.#startedAt = ago(0);
    this.#enter("starting");
    this.#report("Started", `Started container ${this.#main.name}`);
    await this.#pause(2);
    if (!this.#crash) return this.#enter("ready");
    this.#enter("crashed");
    const exit = this.#exit;
    await this.#pause(2);
    this.#lastExit = exit;
    this.#enter("backing-off");
  }

  get #exit(): Termination {
    const finishedAt = timestamp(Date.parse(this.#startedAt) + 1000);
    return { reason: "Error", exitCode: 1, startedAt: this.#startedAt, finishedAt };
  }

  async #crashLoop(): Promise<void> {
    for (;;) {
      this.#warn(
        "BackOff",
        `Back-off restarting failed container ${this.#main.name} in pod ${this.name}`,
        "kubelet",
      );
      await this.#pause(20);
      this.#restarts++;
      await this.#run();
    }
  }

  async #waitForNode(): Promise<void> {
    for (;;) {
      this.#warn("FailedScheduling", this.#noNodeMessage, "default-scheduler");
      await this.#pause(20);
    }
  }

  get #noNodeMessage(): string {
    const count = this.#services.nodes.all.length;
    return `0/${count} nodes are available: ${count} Insufficient ${GPU}.`;
  }

  /** Once the pod is terminating or gone, this waits for ever, which ends whatever it was doing. */
  async #pause(seconds: number): Promise<void> {
    await this.#services.world.pause(seconds);
    if (this.#deleted || this.#isGone) await new Promise(() => {});
  }

  #place(): void {
    this.#node = this.#services.nodes.choose(this.owner.spec.tolerations !== undefined);
    this.#node.pods.add(this);
    this.#address = this.#node.nextPodAddress();
  }

  #leave(): void {
    this.#isGone = true;
    this.#node?.pods.delete(this);
    this.#services.forget(this);
  }

  #enter(stage: Stage): void {
    const readinessChanges = (stage === "ready") !== (this.#stage === "ready");
    if (readinessChanges) this.#readinessSince = ago(0);
    this.#stage = stage;
    this.#write();
    // A crash makes the controller look at its deadline.
    if (readinessChanges || stage === "crashed") this.owner.podChanged();
  }

  #report(reason: string, message: string, from = "kubelet"): void {
    if (isFiller(this.namespace) && reason !== "Started") return;
    this.#services.world.report(this.#subject, { reason, message, from });
  }

  #warn(reason: string, message: string, from: string): void {
    this.#services.world.report(this.#subject, { reason, message, from, warning: true });
  }

  #write(): void {
    const pod = this.owner.podManifest(this.name);
    pod.metadata.uid = this.#uid;
    pod.metadata.creationTimestamp = this.#created;
    pod.metadata.deletionTimestamp = this.#deleted;
    pod.spec = Object.assign({}, pod.spec, { nodeName: this.#node?.name });
    pod.status = Object.assign(this.#status(), { qosClass: "Burstable" });
    this.#services.world.apply(pod);
  }

  #status(): NonNullable<Pod["status"]> {
    if (!this.#node) {
      const unscheduled = {
        type: "PodScheduled",
        status: "False",
        reason: "Unschedulable",
        message: this.#noNodeMessage,
        lastTransitionTime: this.#created,
      };
      return { phase: "Pending", ...(this.#needsGpu && { conditions: [unscheduled] }) };
    }
    const { containers = [], initContainers } = this.owner.spec;
    const isCreating = this.#stage === "creating";
    const [startedAt, lastState] = [this.#created, this.#lastExit ? { terminated: this.#lastExit } : {}];
    const main = {
      state: this.#mainState(),
      lastState,
      ready: this.#stage === "ready",
      restartCount: this.#restarts,
    };
    const other = isCreating ? main : { state: { running: { startedAt } }, ready: true };
    const terminated = { reason: "Completed", exitCode: 0, startedAt, finishedAt: startedAt };
    const status = podStatus({
      containers: containers.map((container, index) =>
        containerStatus(container, index === 0 ? main : other),
      ),
      initContainers: initContainers?.map((init) =>
        containerStatus(init, { state: { terminated }, ready: true }),
      ),
      scheduledAt: this.#created,
      readinessSince: this.#readinessSince,
      hostIP: this.#node.address,
      podIP: isCreating ? undefined : this.#address,
    });
    // The node controller changes only this condition, and leaves the containers' statuses as they were.
    const ready = status.conditions.find(({ type }) => type === "Ready");
    if (ready && !this.#node.isReady) ready.status = "False";
    // A large cluster is spared two conditions that say nothing new.
    if (isFiller(this.namespace))
      status.conditions = status.conditions.filter(
        ({ type }) => type !== "Initialized" && type !== "ContainersReady",
      );
    return status;
  }

  #mainState(): ContainerState {
    switch (this.#stage) {
      case "creating":
        return { waiting: { reason: "ContainerCreating" } };
      case "crashed":
        return { terminated: this.#exit };
      case "backing-off": {
        const message = `back-off 20s restarting failed container=${this.#main.name} pod=${this.name}`;
        return { waiting: { reason: "CrashLoopBackOff", message } };
      }
      default:
        return { running: { startedAt: this.#startedAt } };
    }
  }
}
