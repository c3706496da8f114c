import { type RelatedNode, related } from "../../kube/index.js";
import type { Cluster, KubeObject, WatchStatus } from "../../lib/index.js";
import { containersOf } from "../containers.js";
import { unreadKinds } from "../outage.js";

/** Whether the object is a pod, makes pods, or selects them. */
export const hasPods = (object: KubeObject): boolean =>
  containersOf(object).length > 0 || (object.kind === "Service" && Boolean(object.spec?.selector));

function podsUnder(node: RelatedNode): KubeObject[] {
  if (node.kind === "Pod") return node.object ? [node.object] : [];
  return node.children
    .filter(({ relation }) => relation === "owned" || relation === "selected")
    .flatMap(podsUnder);
}

export interface PodFinder {
  /** Empty until all have been read. */
  readonly pods: readonly KubeObject[];
  /** Why there may be pods that were not found, or "". */
  readonly doubt: string;
  readonly status: WatchStatus;
  readonly ready: boolean;
  stop(): void;
}

/** The pods of a workload or a Service, live. */
export function findPods(cluster: Cluster, object: KubeObject, changed: () => void): PodFinder {
  const tree = related(cluster, object);
  const finder = {
    pods: [] as KubeObject[],
    doubt: "",
    status: tree.status,
    ready: false,
    stop: () => tree.stop(),
  };
  tree.subscribe(({ root, ready, refused, status }) => {
    finder.status = status;
    finder.ready ||= ready;
    finder.pods = finder.ready ? podsUnder(root) : [];
    if (refused.length) finder.doubt = `Not checked: ${unreadKinds(refused)}.`;
    else finder.doubt = status.state === "live" ? "" : "Waiting for the cluster.";
    changed();
  });
  return finder;
}
