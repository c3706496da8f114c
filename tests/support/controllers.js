// The real controller manager and scheduler, for a control plane. There is no kubelet, so a loop in this
// process writes what one would: it starts the pods that are bound to a node, and removes the deleted.
import { setTimeout as sleep } from "node:timers/promises";
import { kubeTool } from "../../scripts/tools/kube.js";
import { eventually } from "./eventually.js";
import { startProcess } from "./processes.js";

const CAPACITY = { cpu: "8", memory: "32Gi", pods: "250" };
/** Without the node lifecycle controller, a node that sends no heartbeat stays ready. */
const CONTROLLERS = "deployment,replicaset,statefulset,daemonset,job,cronjob,garbagecollector,endpointslice";

async function createNode(plane, name) {
  const status = {
    capacity: CAPACITY,
    allocatable: CAPACITY,
    conditions: [{ type: "Ready", status: "True" }],
  };
  await plane.request("POST", "/api/v1/nodes", { metadata: { name }, status });
  // The server taints a new node as not ready.
  await plane.request("PATCH", `/api/v1/nodes/${name}`, { spec: { taints: null } });
}

/** A container whose image has the tag "missing" cannot be pulled. All others run and are ready. */
function startedStatus({ spec }) {
  const containerStatuses = spec.containers.map(({ name, image }) => {
    const ready = !image.endsWith(":missing");
    const waiting = { reason: "ImagePullBackOff", message: `Back-off pulling image "${image}"` };
    return { name, image, imageID: "", restartCount: 0, ready, state: ready ? { running: {} } : { waiting } };
  });
  const isReady = containerStatuses.every(({ ready }) => ready);
  const conditions = [
    { type: "PodScheduled", status: "True" },
    { type: "Ready", status: isReady ? "True" : "False" },
  ];
  return { phase: isReady ? "Running" : "Pending", conditions, containerStatuses };
}

async function actAsKubelet(plane) {
  const { items } = await plane.request("GET", "/api/v1/pods?fieldSelector=spec.nodeName!=");
  for (const pod of items) {
    const path = `/api/v1/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}`;
    if (pod.metadata.deletionTimestamp) await plane.request("DELETE", `${path}?gracePeriodSeconds=0`);
    else if (!pod.status.containerStatuses)
      await plane.request("PATCH", `${path}/status`, { status: startedStatus(pod) });
  }
}

/** Makes the `nodes`, and resolves once workloads roll out on them. Call `stop()` before the plane's. */
export async function startControllers(plane, { nodes = ["node-1"] } = {}) {
  for (const name of nodes) await createNode(plane, name);
  const flags = [`--kubeconfig=${plane.users.admin.kubeconfig}`, "--leader-elect=false", "--secure-port=0"];
  const manager = startProcess(await kubeTool("kube-controller-manager"), [
    ...flags,
    `--controllers=${CONTROLLERS}`,
  ]);
  const scheduler = startProcess(await kubeTool("kube-scheduler"), flags);
  let isRunning = true;
  const kubelet = (async () => {
    // A pod may go between the list and the write, so a failed round is tried again.
    while (isRunning)
      await eventually(() => (isRunning ? actAsKubelet(plane) : undefined)).then(() => sleep(100));
  })();
  await manager.until(() => manager.output().includes("Started controller"));
  return {
    async stop() {
      isRunning = false;
      await Promise.all([kubelet, manager.kill(), scheduler.kill()]);
    },
  };
}
