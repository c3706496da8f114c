// The real controller manager, with all its usual controllers, and the real scheduler.
import { kubeTool } from "../../scripts/tools/kube.js";
import { startProcess } from "./processes.js";
import { StandInNode } from "./stand-in-node.js";

/**
 * Resolves once workloads roll out. Call `stop()` before the plane's.
 * - `nodes` names the `StandInNode`s to make, which the result has by name in `nodes`. Beside a real node,
 *   pass `[]`.
 * - `nodeLostAfterSeconds` turns on the node lifecycle controller, which marks a node that has been silent for
 *   so long, and its pods. It evicts them only while another node is ready.
 * - `args` are more flags for the controller manager.
 */
export async function startControllers(plane, { nodes = ["node-1"], nodeLostAfterSeconds, args = [] } = {}) {
  const standIns = nodes.map((name, index) => new StandInNode(plane, name, 100 + index));
  const flags = [`--kubeconfig=${plane.users.admin.kubeconfig}`, "--leader-elect=false", "--secure-port=0"];
  const lifecycle = nodeLostAfterSeconds
    ? [`--node-monitor-grace-period=${nodeLostAfterSeconds}s`, "--node-monitor-period=1s"]
    : ["--controllers=*,-node-lifecycle-controller"];
  const manager = startProcess(await kubeTool("kube-controller-manager"), [
    ...flags,
    ...lifecycle,
    // It would otherwise make this folder in /usr.
    `--flex-volume-plugin-dir=${plane.users.admin.kubeconfig}.plugins`,
    ...args,
  ]);
  const scheduler = startProcess(await kubeTool("kube-scheduler"), flags);
  const stop = async () => {
    await Promise.all([...standIns.map((node) => node.pause()), manager.kill(), scheduler.kill()]);
  };
  try {
    await manager.until(() => plane.request("GET", "/api/v1/namespaces/default/serviceaccounts/default"));
    for (const node of standIns) await node.start();
  } catch (error) {
    await stop();
    throw error;
  }
  return { nodes: Object.fromEntries(standIns.map((node) => [node.name, node])), stop };
}
