// Small objects for the in-memory server. An `id` is "Kind/name", which is also the uid.
import { WIDGET_CRD } from "../testing/setup.js";

/** A cluster-wide kind in the group of widgets. */
export const FLEET_CRD = {
  ...WIDGET_CRD,
  metadata: { name: "fleets.example.com" },
  spec: { ...WIDGET_CRD.spec, scope: "Cluster", names: { plural: "fleets", kind: "Fleet" } },
};

const VERSIONS = {
  Deployment: "apps/v1",
  ReplicaSet: "apps/v1",
  StatefulSet: "apps/v1",
  DaemonSet: "apps/v1",
  Job: "batch/v1",
  CronJob: "batch/v1",
  EndpointSlice: "discovery.k8s.io/v1",
  StorageClass: "storage.k8s.io/v1",
  Widget: "example.com/v1",
  Fleet: "example.com/v1",
};
export const CLUSTER_WIDE = ["Node", "Namespace", "PersistentVolume", "StorageClass", "Fleet"];

export function reference(id) {
  const [kind, name] = id.split("/");
  return { apiVersion: VERSIONS[kind] ?? "v1", kind, name, uid: id };
}

export function object(id, owners = [], { metadata, ...rest } = {}) {
  const { apiVersion, kind, name, uid } = reference(id);
  const namespace = CLUSTER_WIDE.includes(kind) ? undefined : "default";
  const ownerReferences = owners.map(reference);
  return {
    apiVersion,
    kind,
    metadata: { name, uid, namespace, labels: { app: "a" }, ownerReferences, ...metadata },
    ...rest,
  };
}

/** Each text is "Type=Status", "Type=Status Reason" or "Type=Status Reason the message". */
export const says = (...texts) => ({
  conditions: texts.map((text) => {
    const [type, status, reason, ...message] = text.split(/[= ]/);
    return { type, status, reason, message: message.join(" ") };
  }),
});

export const outline = ({ relation, name, children }) =>
  `${relation} ${name}${children.length ? ` (${children.map(outline).join(", ")})` : ""}`;
