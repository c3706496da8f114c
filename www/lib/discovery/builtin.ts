import type { Served } from "./names.js";

/** By API version: each kind, `!` if it is cluster-wide, and its short name. */
const KINDS: Record<string, string> = {
  "/v1":
    "Pod:po Service:svc ConfigMap:cm Secret Event:ev Node!no Namespace!ns ServiceAccount:sa Endpoints:ep " +
    "PersistentVolume!pv PersistentVolumeClaim:pvc ReplicationController:rc ResourceQuota:quota LimitRange:limits",
  "apps/v1": "Deployment:deploy ReplicaSet:rs StatefulSet:sts DaemonSet:ds",
  "batch/v1": "Job CronJob:cj",
  "autoscaling/v2": "HorizontalPodAutoscaler:hpa",
  "policy/v1": "PodDisruptionBudget:pdb",
  "networking.k8s.io/v1": "Ingress:ing NetworkPolicy:netpol",
  "discovery.k8s.io/v1": "EndpointSlice",
  "coordination.k8s.io/v1": "Lease",
  "storage.k8s.io/v1": "StorageClass!sc",
  "rbac.authorization.k8s.io/v1": "Role RoleBinding ClusterRole! ClusterRoleBinding!",
  "apiextensions.k8s.io/v1": "CustomResourceDefinition!crd",
};

/** The kinds that need no discovery. */
export const BUILTIN: readonly Served[] = /* @__PURE__ */ readKinds(KINDS);

/** Reads a table in the form of `KINDS`. */
export function readKinds(table: Record<string, string>): Served[] {
  return Object.entries(table).flatMap(([apiVersion, kinds]) => {
    const [group = "", version = ""] = apiVersion.split("/");
    return kinds.split(" ").map((text) => {
      const [kind = "", short] = text.split(/[:!]/);
      const singular = kind.toLowerCase();
      const plural = singular.replace(/y$/, "ie").replace(/ss$/, "sse").replace(/s?$/, "s");
      const shortNames = short ? [short] : [];
      return {
        group,
        version,
        plural,
        singular,
        kind,
        namespaced: !text.includes("!"),
        shortNames,
        verbs: ["watch"],
      };
    });
  });
}
