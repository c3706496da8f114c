// A Node with no machine. A loop in this process writes what a kubelet would: it sends heartbeats, starts the
// pods that are bound to it, and removes the deleted. For what a kubelet really writes, see node/.
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "./eventually.js";

const CAPACITY = { cpu: "8", memory: "32Gi", pods: "250" };
const LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";
const READY = { conditions: [{ type: "Ready", status: "True" }] };

export class StandInNode {
  #plane;
  #loop;
  #isRunning = false;
  #lastHeartbeat = 0;
  #podsStarted = 0;
  #subnet;

  /** Its pods get addresses in 10.`subnet`.0.0/16. */
  constructor(plane, name, subnet) {
    this.#plane = plane;
    this.name = name;
    this.#subnet = subnet;
  }

  async start() {
    const metadata = { name: this.name };
    const status = { capacity: CAPACITY, allocatable: CAPACITY, ...READY };
    await this.#plane.request("POST", "/api/v1/nodes", { metadata, status });
    // The server taints a new node as not ready.
    await this.#plane.request("PATCH", `/api/v1/nodes/${this.name}`, { spec: { taints: null } });
    await this.#plane.request("POST", LEASES, { metadata, spec: { holderIdentity: this.name } });
    this.#run();
  }

  /** Falls silent, as a lost node does. */
  async pause() {
    this.#isRunning = false;
    await this.#loop;
  }

  /** Reports again that it and its pods are ready. */
  async resume() {
    await this.#sendHeartbeat();
    await this.#plane.request("PATCH", `/api/v1/nodes/${this.name}/status`, { status: READY });
    for (const pod of await this.#pods()) await this.#startPod(pod);
    this.#run();
  }

  #run() {
    this.#isRunning = true;
    this.#loop = (async () => {
      // A pod may go between the list and the write, so a failed round is tried again.
      while (this.#isRunning)
        await eventually(() => (this.#isRunning ? this.#round() : undefined)).then(() => sleep(100));
    })();
  }

  async #round() {
    if (Date.now() - this.#lastHeartbeat > 1000) await this.#sendHeartbeat();
    for (const pod of await this.#pods()) {
      if (pod.metadata.deletionTimestamp)
        await this.#plane.request("DELETE", `${pathOf(pod)}?gracePeriodSeconds=0`);
      else if (!pod.status.containerStatuses) await this.#startPod(pod);
    }
  }

  async #pods() {
    return (await this.#plane.request("GET", `/api/v1/pods?fieldSelector=spec.nodeName=${this.name}`)).items;
  }

  async #sendHeartbeat() {
    this.#lastHeartbeat = Date.now();
    const renewTime = new Date().toISOString().replace("Z", "000Z");
    await this.#plane.request("PATCH", `${LEASES}/${this.name}`, { spec: { renewTime } });
  }

  async #startPod(pod) {
    const number = ++this.#podsStarted;
    const podIP = pod.status.podIP ?? `10.${this.#subnet}.${number >> 8}.${number & 255}`;
    await this.#plane.request("PATCH", `${pathOf(pod)}/status`, { status: { podIP, ...startedStatus(pod) } });
  }
}

const pathOf = ({ metadata }) => `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;

/** A container whose image has the tag "missing" cannot be pulled. All others run and are ready. */
function startedStatus({ spec }) {
  const containerStatuses = spec.containers.map(({ name, image }) => {
    const ready = !image.endsWith(":missing");
    const waiting = { reason: "ImagePullBackOff", message: `Back-off pulling image "${image}"` };
    return { name, image, imageID: "", restartCount: 0, ready, state: ready ? { running: {} } : { waiting } };
  });
  const isReady = containerStatuses.every(({ ready }) => ready);
  // Controllers count `minReadySeconds` from this time.
  const readiness = { status: isReady ? "True" : "False", lastTransitionTime: new Date().toISOString() };
  const conditions = [
    { type: "PodScheduled", status: "True" },
    { type: "ContainersReady", ...readiness },
    { type: "Ready", ...readiness },
  ];
  return { phase: isReady ? "Running" : "Pending", conditions, containerStatuses };
}
