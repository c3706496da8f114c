// The demo's metrics.k8s.io. Usage is made up when it is asked for, so it costs nothing until then.
import { accessOf } from "../testing/access.js";
import type { EngineRequest } from "../testing/engine.js";
import type { Node, Nodes, Resident } from "./nodes.js";
import { ago, type World } from "./world.js";

const GROUP = "metrics.k8s.io";
const apiVersion = `${GROUP}/v1beta1`;
const SHORTEST_PERIOD_MS = 10_000;
/** A large cluster's samples last longer, so that a page which polls them all costs little. */
const PERIOD_MS_PER_POD = 3;
const SAMPLES_PER_TASK = 1000;

export class Metrics {
  readonly #world: World;
  readonly #nodes: Nodes;
  readonly #periodMs: number;
  /** When each pod that has a sample got it. */
  readonly #sampledAt = new Map<Resident, number>();
  #nodesSampledAt = 0;

  constructor(world: World, nodes: Nodes, pods: number) {
    this.#world = world;
    this.#nodes = nodes;
    this.#periodMs = Math.max(SHORTEST_PERIOD_MS, pods * PERIOD_MS_PER_POD);
    // The first sample makes the server serve the group.
    this.#sampleNodes();
  }

  /** Brings up to date the samples that a request is about, if any. */
  async prepare(request: EngineRequest): Promise<void> {
    const access = accessOf(request);
    if (access?.group !== GROUP) return;
    if (access.resource === "pods") await this.#samplePods(access.namespace, access.name);
    else if (Date.now() - this.#nodesSampledAt > SHORTEST_PERIOD_MS) {
      this.#nodesSampledAt = Date.now();
      this.#sampleNodes();
    }
  }

  forget(pod: Resident): void {
    if (!this.#sampledAt.delete(pod)) return;
    this.#world.remove({
      apiVersion,
      kind: "PodMetrics",
      metadata: { name: pod.name, namespace: pod.namespace },
    });
  }

  #sampleNodes(): void {
    for (const node of this.#nodes.all) this.#world.apply(nodeSample(node));
  }

  async #samplePods(namespace: string | undefined, name: string | undefined): Promise<void> {
    const now = ago(0);
    let made = 0;
    for (const node of this.#nodes.all) {
      for (const pod of node.pods) {
        if ((namespace && pod.namespace !== namespace) || (name && pod.name !== name)) continue;
        if (!pod.isRunning) {
          this.forget(pod);
        } else if (Date.now() - (this.#sampledAt.get(pod) ?? 0) > this.#periodMs) {
          this.#sampledAt.set(pod, Date.now());
          this.#world.apply(podSample(pod, now));
          if (++made % SAMPLES_PER_TASK === 0) await new Promise(setImmediate);
        }
      }
    }
  }
}

/** In the units that metrics-server uses, and a little different each time. */
function usage(millicores: number, mebibytes: number): object {
  const vary = (amount: number, part: number): number =>
    Math.round(amount * (1 + part * (Math.random() - 0.5)));
  return { cpu: `${vary(millicores * 1e6, 0.5)}n`, memory: `${vary(mebibytes * 1024, 0.04)}Ki` };
}

function nodeSample({ name, pods }: Node): object {
  const used = usage(400 + 50 * pods.size, 2000 + 140 * pods.size);
  return {
    apiVersion,
    kind: "NodeMetrics",
    metadata: { name },
    timestamp: ago(0),
    window: "15s",
    usage: used,
  };
}

function podSample({ name, namespace, owner, load }: Resident, timestamp: string): object {
  const containers = owner.spec.containers?.map(({ name }) => ({
    name,
    usage: usage(10 + 80 * load, 60 + 160 * load),
  }));
  const metadata = { name, namespace, labels: owner.labels, creationTimestamp: timestamp };
  return { apiVersion, kind: "PodMetrics", metadata, timestamp, window: "15s", containers };
}
