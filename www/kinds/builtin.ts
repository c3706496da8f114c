// Each name is a value to watch, and also the type of the objects that the watch gives.
import type { Kind } from "../lib/index.js";
import type { Namespaced, Stored } from "./kind.js";
import type * as model from "./models.js";

export type ConfigMap = Namespaced<model.ConfigMap>;
export const ConfigMap = "configmaps" as Kind<ConfigMap>;
export type Endpoints = Namespaced<model.Endpoints>;
export const Endpoints = "endpoints" as Kind<Endpoints>;
export type Event = Namespaced<model.Event>;
export const Event = "events" as Kind<Event>;
export type LimitRange = Namespaced<model.LimitRange>;
export const LimitRange = "limitranges" as Kind<LimitRange>;
export type Namespace = Stored<model.Namespace>;
export const Namespace = "namespaces" as Kind<Namespace>;
export type Node = Stored<model.Node>;
export const Node = "nodes" as Kind<Node>;
export type PersistentVolume = Stored<model.PersistentVolume>;
export const PersistentVolume = "persistentvolumes" as Kind<PersistentVolume>;
export type PersistentVolumeClaim = Namespaced<model.PersistentVolumeClaim>;
export const PersistentVolumeClaim = "persistentvolumeclaims" as Kind<PersistentVolumeClaim>;
export type Pod = Namespaced<model.Pod>;
export const Pod = "pods" as Kind<Pod>;
export type ReplicationController = Namespaced<model.ReplicationController>;
export const ReplicationController = "replicationcontrollers" as Kind<ReplicationController>;
export type ResourceQuota = Namespaced<model.ResourceQuota>;
export const ResourceQuota = "resourcequotas" as Kind<ResourceQuota>;
export type Secret = Namespaced<model.Secret>;
export const Secret = "secrets" as Kind<Secret>;
export type Service = Namespaced<model.Service>;
export const Service = "services" as Kind<Service>;
export type ServiceAccount = Namespaced<model.ServiceAccount>;
export const ServiceAccount = "serviceaccounts" as Kind<ServiceAccount>;

export type DaemonSet = Namespaced<model.DaemonSet>;
export const DaemonSet = "daemonsets.apps" as Kind<DaemonSet>;
export type Deployment = Namespaced<model.Deployment>;
export const Deployment = "deployments.apps" as Kind<Deployment>;
export type ReplicaSet = Namespaced<model.ReplicaSet>;
export const ReplicaSet = "replicasets.apps" as Kind<ReplicaSet>;
export type StatefulSet = Namespaced<model.StatefulSet>;
export const StatefulSet = "statefulsets.apps" as Kind<StatefulSet>;

export type CronJob = Namespaced<model.CronJob>;
export const CronJob = "cronjobs.batch" as Kind<CronJob>;
export type Job = Namespaced<model.Job>;
export const Job = "jobs.batch" as Kind<Job>;

export type HorizontalPodAutoscaler = Namespaced<model.HorizontalPodAutoscaler>;
export const HorizontalPodAutoscaler =
  "horizontalpodautoscalers.autoscaling" as Kind<HorizontalPodAutoscaler>;

export type PodDisruptionBudget = Namespaced<model.PodDisruptionBudget>;
export const PodDisruptionBudget = "poddisruptionbudgets.policy" as Kind<PodDisruptionBudget>;

export type Ingress = Namespaced<model.Ingress>;
export const Ingress = "ingresses.networking.k8s.io" as Kind<Ingress>;
export type NetworkPolicy = Namespaced<model.NetworkPolicy>;
export const NetworkPolicy = "networkpolicies.networking.k8s.io" as Kind<NetworkPolicy>;

export type EndpointSlice = Namespaced<model.EndpointSlice>;
export const EndpointSlice = "endpointslices.discovery.k8s.io" as Kind<EndpointSlice>;

export type Lease = Namespaced<model.Lease>;
export const Lease = "leases.coordination.k8s.io" as Kind<Lease>;

export type StorageClass = Stored<model.StorageClass>;
export const StorageClass = "storageclasses.storage.k8s.io" as Kind<StorageClass>;

export type ClusterRole = Stored<model.ClusterRole>;
export const ClusterRole = "clusterroles.rbac.authorization.k8s.io" as Kind<ClusterRole>;
export type ClusterRoleBinding = Stored<model.ClusterRoleBinding>;
export const ClusterRoleBinding = "clusterrolebindings.rbac.authorization.k8s.io" as Kind<ClusterRoleBinding>;
export type Role = Namespaced<model.Role>;
export const Role = "roles.rbac.authorization.k8s.io" as Kind<Role>;
export type RoleBinding = Namespaced<model.RoleBinding>;
export const RoleBinding = "rolebindings.rbac.authorization.k8s.io" as Kind<RoleBinding>;

export type CustomResourceDefinition = Stored<model.CustomResourceDefinition>;
export const CustomResourceDefinition =
  "customresourcedefinitions.apiextensions.k8s.io" as Kind<CustomResourceDefinition>;
