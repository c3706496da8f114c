// The demo's nodes: they report in, now and then one is cordoned, and one is NotReady at times.
import { randomUUID } from "node:crypto";
import type { PodOwner } from "../testing/controllers/host.js";
import { ago, between, DAY, pick, type World } from "./world.js";

const PODS_PER_NODE = 100;

const READY = { status: "True", reason: "KubeletReady", message: "kubelet is posting ready status" };
const NOT_READY = { status: "False", reason: "KubeletNotReady", message: "container runtime is down" };

/** A pod, as its node and the metrics see it. */
export interface Resident {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly isRunning: boolean;
  readonly owner: PodOwner;
  /** How busy it is, from 0 to 1. */
  readonly load: number;
  nodeChanged(): void;
}

export class Node {
  readonly name: string;
  readonly address: string;
  readonly pods = new Set<Resident>();
  cordoned = false;
  isReady = true;
  readinessSince: string | undefined;
  taint: object | undefined;
  readonly #index: number;
  readonly #uid = randomUUID();
  readonly #created = ago(between(40 * DAY, 90 * DAY));
  #lastHost = 0;

  constructor(index: number) {
    this.#index = index;
    this.name = index === 0 ? "control-plane" : `node-${String(index).padStart(2, "0")}`;
    this.address = `172.16.${index >> 7}.${10 + (index & 127)}`;
  }

  get #subnet(): string {
    return `10.${128 + (this.#index >> 8)}.${this.#index & 255}`;
  }

  nextPodAddress(): string {
    return `${this.#subnet}.${2 + (this.#lastHost++ % 250)}`;
  }

  manifest() {
    const labels = {
      "kubernetes.io/hostname": this.name,
      "kubernetes.io/os": "linux",
      "topology.kubernetes.io/zone": `zone-${"abc"[this.#index % 3]}`,
      [`node-role.kubernetes.io/${this.#index === 0 ? "control-plane" : "worker"}`]: "",
    };
    const times = { lastHeartbeatTime: ago(0), lastTransitionTime: this.#created };
    const taints = [
      this.#index === 0 && { key: "node-role.kubernetes.io/control-plane", effect: "NoSchedule" },
      this.cordoned && { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" },
      !this.isReady && { key: "node.kubernetes.io/not-ready", effect: "NoSchedule" },
      this.taint,
    ].filter(Boolean);
    return {
      apiVersion: "v1",
      kind: "Node",
      metadata: { name: this.name, uid: this.#uid, creationTimestamp: this.#created, labels },
      spec: {
        podCIDR: `${this.#subnet}.0/24`,
        unschedulable: this.cordoned || undefined,
        taints: taints.length > 0 ? taints : undefined,
      },
      status: {
        addresses: [
          { type: "InternalIP", address: this.address },
          { type: "Hostname", address: this.name },
        ],
        capacity: { cpu: "32", memory: "128Gi", pods: "250" },
        allocatable: { cpu: "31500m", memory: "124Gi", pods: "250" },
        conditions: [
          { type: "MemoryPressure", status: "False", reason: "KubeletHasSufficientMemory", ...times },
          { type: "DiskPressure", status: "False", reason: "KubeletHasNoDiskPressure", ...times },
          { type: "PIDPressure", status: "False", reason: "KubeletHasSufficientPID", ...times },
          {
            type: "Ready",
            ...(this.isReady ? READY : NOT_READY),
            ...times,
            lastTransitionTime: this.readinessSince ?? this.#created,
          },
        ],
        nodeInfo: {
          kubeletVersion: "v1.34.0",
          osImage: "Debian GNU/Linux 13 (trixie)",
          kernelVersion: "6.12.0",
          containerRuntimeVersion: "containerd://2.1.0",
          operatingSystem: "linux",
          architecture: "amd64",
        },
      },
    };
  }
}

export class Nodes {
  readonly all: Node[];
  readonly #world: World;
  /** The workers that stay ready. */
  readonly #steady: Node[];
  /** The worker that is NotReady at times. Only a pod that tolerates its taints goes there. */
  readonly #failing: Node;

  constructor(world: World, pods: number) {
    const workers = Math.max(5, Math.ceil(pods / PODS_PER_NODE));
    this.#world = world;
    this.#steady = Array.from({ length: workers }, (_, index) => new Node(index + 1));
    this.#failing = new Node(workers + 1);
    this.#failing.taint = { key: "example.com/edge", effect: "NoSchedule" };
    this.all = [new Node(0), ...this.#steady, this.#failing];
    for (const node of this.all) world.apply(node.manifest());
  }

  /** A node for a new pod. */
  choose(toleratesTaints = false): Node {
    if (toleratesTaints && this.#failing.isReady && this.#failing.pods.size === 0) return this.#failing;
    const node = pick(this.#steady);
    return node.cordoned ? this.choose() : node;
  }

  /** Makes the nodes report in, and cordons one now and then. */
  async run(): Promise<void> {
    for (;;) {
      for (let beats = 0; beats < 8; beats++) {
        await this.#world.pause(8);
        this.#world.apply(pick(this.all).manifest());
      }
      const node = this.choose();
      this.#cordon(node, true);
      await this.#world.pause(20);
      this.#cordon(node, false);
    }
  }

  /** The node is NotReady by the time this returns. */
  async failAtTimes(): Promise<void> {
    for (;;) {
      this.#setReady(false);
      await this.#world.pause(120);
      this.#setReady(true);
      await this.#world.pause(180);
    }
  }

  #cordon(node: Node, cordoned: boolean): void {
    node.cordoned = cordoned;
    this.#announce(node, cordoned ? "NodeNotSchedulable" : "NodeSchedulable");
  }

  #setReady(isReady: boolean): void {
    const node = this.#failing;
    node.isReady = isReady;
    node.readinessSince = ago(0);
    this.#announce(node, isReady ? "NodeReady" : "NodeNotReady");
    for (const pod of node.pods) pod.nodeChanged();
  }

  #announce(node: Node, reason: string): void {
    const manifest = node.manifest();
    this.#world.apply(manifest);
    const message = `Node ${node.name} status is now: ${reason}`;
    this.#world.report(manifest, { reason, message, from: "kubelet" });
  }
}
