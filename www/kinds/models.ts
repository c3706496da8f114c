// The objects as manifests. The build copies these declarations into the package.

export type { CustomResourceDefinition } from "kubernetes-types/apiextensions/v1.js";
export type { DaemonSet, Deployment, ReplicaSet, StatefulSet } from "kubernetes-types/apps/v1.js";
export type { HorizontalPodAutoscaler } from "kubernetes-types/autoscaling/v2.js";
export type { CronJob, Job } from "kubernetes-types/batch/v1.js";
export type { Lease } from "kubernetes-types/coordination/v1.js";
export type {
  ConfigMap,
  Endpoints,
  Event,
  LimitRange,
  Namespace,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  ReplicationController,
  ResourceQuota,
  Secret,
  Service,
  ServiceAccount,
} from "kubernetes-types/core/v1.js";
export type { EndpointSlice } from "kubernetes-types/discovery/v1.js";
export type { ObjectMeta } from "kubernetes-types/meta/v1.js";
export type { Ingress, NetworkPolicy } from "kubernetes-types/networking/v1.js";
export type { PodDisruptionBudget } from "kubernetes-types/policy/v1.js";
export type { ClusterRole, ClusterRoleBinding, Role, RoleBinding } from "kubernetes-types/rbac/v1.js";
export type { StorageClass } from "kubernetes-types/storage/v1.js";
