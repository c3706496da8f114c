// The demo's nodes: they report in, and now and then one is cordoned.
import { randomUUID } from "node:crypto";
import { ago, between, DAY, pick, type World } from "./world.js";

const PODS_PER_NODE = 100;

export class Node {
  readonly name: string;
  readonly address: string;
  cordoned = false;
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
    return {
      apiVersion: "v1",
      kind: "Node",
      metadata: { name: this.name, uid: this.#uid, creationTimestamp: this.#created, labels },
      spec: { podCIDR: `${this.#subnet}.0/24`, unschedulable: this.cordoned || undefined },
      status: {
        addresses: [
          { type: "InternalIP", address: this.address },
          { type: "Hostname", address: this.name },
        ],
        capacity: { cpu: "32", memory: "128Gi", pods: "250" },
        allocatable: { cpu: "31500m", memory: "124Gi", pods: "250" },
        conditions: [
          { type: "MemoryPressure", status: "False", reason: "KubeletHasSufficientMemory", ...times },
          { type: "Ready", status: "True", reason: "KubeletReady", ...times },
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
  readonly workers: Node[];
  readonly #world: World;

  constructor(world: World, pods: number) {
    const all = Array.from(
      { length: 1 + Math.max(5, Math.ceil(pods / PODS_PER_NODE)) },
      (_, i) => new Node(i),
    );
    for (const node of all) world.apply(node.manifest());
    this.#world = world;
    this.workers = all.slice(1);
  }

  /** A node for a new pod. */
  choose(): Node {
    const node = pick(this.workers);
    return node.cordoned ? this.choose() : node;
  }

  async run(): Promise<void> {
    for (;;) {
      for (let beats = 0; beats < 8; beats++) {
        await this.#world.pause(8);
        this.#world.apply(pick(this.workers).manifest());
      }
      const node = this.choose();
      this.#cordon(node, true);
      await this.#world.pause(20);
      this.#cordon(node, false);
    }
  }

  #cordon(node: Node, cordoned: boolean): void {
    node.cordoned = cordoned;
    const reason = cordoned ? "NodeNotSchedulable" : "NodeSchedulable";
    this.#world.apply(node.manifest());
    this.#world.report(node.manifest(), {
      reason,
      message: `Node status is now: ${reason}`,
      from: "kubelet",
    });
  }
}
