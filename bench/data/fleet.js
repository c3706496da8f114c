import { podOf, tableOf } from "./pod.js";
import { createRandom } from "./random.js";
import { inventWorkload } from "./workload.js";

const NOW = Date.UTC(2025, 9, 1);
const DAY = 86_400_000;
const PODS_PER_WORKLOAD = 60;
const PODS_PER_NODE = 40;

const timestamp = (ms) => `${new Date(ms).toISOString().slice(0, 19)}Z`;

/** Each gives the workloads of a fleet of `size` pods, and a function that picks the one for pod `index`. */
const MIXES = {
  /** A few large workloads and a long tail of small ones. */
  skewed(size, random) {
    const workloads = invent(Math.max(200, Math.round(size / PODS_PER_WORKLOAD)), random);
    return () => workloads[Math.floor(random.fraction() ** 2 * workloads.length)];
  },
  /** Two pods to every workload. */
  pairs(size, random) {
    const workloads = invent(size / 2, random);
    return (index) => workloads[index >> 1];
  },
  /** Half of the pods are skewed, and the others come in twos and threes. */
  mixed(size, random) {
    const large = MIXES.skewed(size / 2, random);
    const small = invent(size / 5, random);
    return (index) => (index < size / 2 ? small[Math.floor(index / 2.5)] : large());
  },
};

const invent = (length, random) => Array.from({ length }, () => inventWorkload(random));

/** A seeded cluster of pods that can change. Each pod is the values for its workload's blanks. */
export class Fleet {
  #random;
  #templates = new Map();
  resourceVersion = 48_000_000;

  constructor(size, mix = "skewed") {
    const random = createRandom(1);
    this.#random = random;
    const workloadOf = MIXES[mix](size, random);
    const nodes = Array.from({ length: Math.ceil(size / PODS_PER_NODE) }, (_, index) => ({
      name: `pool-${random.int(1, 12)}-${random.hex(8)}-${random.suffix(4)}`,
      ip: `10.${random.int(0, 3)}.${random.int(0, 255)}.${random.int(2, 254)}`,
      subnet: `10.${64 + (index >> 8)}.${index & 255}`,
    }));
    const pods = new Map();
    while (pods.size < size) {
      const workload = workloadOf(pods.size);
      const pod = this.#invent(workload, random.pick(nodes));
      pods.set(`${workload.namespace}/${pod.name}`, pod);
    }
    /** In the server's order: by storage key. */
    this.pods = [...pods.keys()].sort().map((key) => pods.get(key));
  }

  #invent(workload, node) {
    const random = this.#random;
    const created = NOW - random.int(DAY, 30 * DAY);
    const started = created + random.int(1000, 40_000);
    return {
      workload,
      health: random.chance(0.9) ? "running" : random.pick(["restarted", "restarted", "crashing"]),
      name: `${workload.owner.name}-${random.suffix(5)}`,
      namespace: workload.namespace,
      uid: random.uid(),
      resourceVersion: String(random.int(10_000_000, this.resourceVersion)),
      created: timestamp(created),
      started: timestamp(started),
      changed: timestamp(started + random.int(0, 60_000)),
      age: `${Math.floor((NOW - created) / DAY)}d`,
      token: random.suffix(5),
      node: node.name,
      hostIP: node.ip,
      podIP: `${node.subnet}.${random.int(2, 254)}`,
      restarts: random.int(1, 9),
      container0: random.hex(64),
      container1: random.hex(64),
      container2: random.hex(64),
      lastContainer: random.hex(64),
    };
  }

  /** Crashes or restarts one pod, and returns it. */
  change() {
    const pod = this.#random.pick(this.pods);
    pod.health = pod.health === "crashing" ? "restarted" : "crashing";
    pod.restarts += 1;
    pod.lastContainer = pod.container0;
    pod.container0 = this.#random.hex(64);
    pod.resourceVersion = String(++this.resourceVersion);
    pod.changed = timestamp(NOW + (this.resourceVersion % 1e6) * 200);
    return pod;
  }

  /** The pod's JSON. Filling in a template is ten times quicker than building and printing an object. */
  print(pod, form = "object") {
    const key = `${pod.workload.owner.uid} ${pod.health} ${form}`;
    if (!this.#templates.has(key)) {
      const template = JSON.stringify((form === "table" ? tableOf : podOf)(pod.workload, pod.health));
      this.#templates.set(key, template.replace(/"«#(\w+)»"/g, "«$1»").split(/[«»]/));
    }
    const parts = this.#templates.get(key);
    let text = parts[0];
    for (let index = 1; index < parts.length; index += 2) text += pod[parts[index]] + parts[index + 1];
    return text;
  }
}
