// The kinds that are searched, and what the judge reads of each. Pod templates and environments, the bulk of a
// cluster, are left out.
import type { Path } from "../../lib/index.js";
import { PROVISIONING } from "../health/infrastructure.js";
import { POD_PATHS } from "../health/pod.js";

const within = (parent: string, names: string): string[] =>
  names.split(" ").map((name) => `${parent}.${name}`);

const METADATA = within(
  "metadata",
  "ownerReferences creationTimestamp deletionTimestamp finalizers generation",
);
const WORKLOAD = [
  ...METADATA,
  ...within(
    "spec",
    "replicas paused suspend updateStrategy minReadySeconds parallelism completions template.metadata.labels",
  ),
  "status",
];
const POD = [
  ...METADATA,
  ...POD_PATHS,
  "metadata.labels",
  ...within("spec", "containers.ports.name initContainers.ports.name volumes.name volumes.ephemeral"),
];

export const SEARCHED: ReadonlyMap<string, readonly Path[]> = new Map<string, readonly Path[]>([
  ["Deployment.apps", WORKLOAD],
  ["StatefulSet.apps", WORKLOAD],
  ["DaemonSet.apps", WORKLOAD],
  ["ReplicaSet.apps", WORKLOAD],
  ["CronJob.batch", WORKLOAD],
  ["Job.batch", WORKLOAD],
  ["Pod", POD],
  ["Service", [...METADATA, ...within("spec", "type selector ports"), "status"]],
  [
    "PersistentVolumeClaim",
    [...METADATA, ...PROVISIONING.map((name) => ["metadata", "annotations", name]), "spec", "status"],
  ],
  ["Node", [...METADATA, "spec.unschedulable", ...within("status.conditions", "type status reason message")]],
]);
