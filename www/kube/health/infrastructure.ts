import { condition, type Fields, holds, record, records, text } from "../fields.js";
import { type Health, type Parts, verdict } from "./verdict.js";

const NODE_TROUBLES = ["MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"];

export function nodeHealth({ spec, status }: Parts): Health {
  const ready = condition(status, "Ready");
  if (!ready.status) return verdict("unknown", "Its kubelet has not reported yet");
  if (ready.status !== "True") return verdict("failing", "It is not ready", ready);
  const trouble = NODE_TROUBLES.find((type) => holds(status, type));
  if (trouble) return verdict("failing", `It reports ${trouble}`, condition(status, trouble));
  if (spec.unschedulable === true) return verdict("suspended", "It is cordoned, so it takes no new pods");
  return verdict("ok", "It is ready");
}

export function loadBalancerHealth({ status }: Parts): Health {
  return records(record(status.loadBalancer).ingress).length > 0
    ? verdict("ok", "Its load balancer has an address")
    : verdict("waiting", "No load balancer has given it an address yet");
}

export function serviceHealth(parts: Parts): Health | undefined {
  if (!parts.object.spec) return undefined;
  const balancer = parts.spec.type === "LoadBalancer" ? loadBalancerHealth(parts) : undefined;
  if (balancer?.state === "waiting") return balancer;
  if (parts.spec.type === "ExternalName") return verdict("unknown", "It is only another name for a host");
  return verdict("unknown", "A Service does not say whether it has endpoints");
}

/** For a volume, and for a claim on one. */
export function volumeHealth({ status }: Parts): Health | undefined {
  if (status.phase === "Pending") return verdict("waiting", "It is not bound yet", status);
  if (status.phase === "Lost") return verdict("failing", "The volume that it was bound to is gone");
  if (status.phase === "Failed") return verdict("failing", "It could not be reclaimed", status);
  if (status.phase === "Released") return verdict("done", "Its claim was deleted, and its data is kept");
  return undefined;
}

/** One of these is on a claim from the moment that a volume is being made for it. */
export const PROVISIONING = [
  "volume.kubernetes.io/storage-provisioner",
  "volume.beta.kubernetes.io/storage-provisioner",
  "volume.kubernetes.io/selected-node",
];

export function claimHealth(parts: Parts): Health | undefined {
  const { metadata, spec, status } = parts;
  const isWanted = spec.volumeName || PROVISIONING.some((name) => name in record(metadata.annotations));
  if (status.phase !== "Pending" || isWanted || !text(spec.storageClassName)) return volumeHealth(parts);
  return verdict(
    "unknown",
    `It is not bound, and its class ${spec.storageClassName} may bind only on first use`,
  );
}

export function apiServiceHealth({ status }: Parts): Health | undefined {
  const available = condition(status, "Available");
  return available.status === "False" ? verdict("failing", "Its API is unavailable", available) : undefined;
}

export function definitionHealth({ status }: Parts): Health {
  const [names, schema] = [condition(status, "NamesAccepted"), condition(status, "NonStructuralSchema")];
  if (names.status === "False") return verdict("failing", "Its names were refused", names);
  if (schema.status === "True") return verdict("failing", "Its schema is not structural", schema);
  if (holds(status, "Established")) return verdict("ok", "Its kind is served");
  return verdict("waiting", "Its kind is not served yet", condition(status, "Established"));
}

export function signingRequestHealth({ status }: Parts): Health {
  const refusal = ["Denied", "Failed"].find((type) => holds(status, type));
  if (refusal) return verdict("failing", "No certificate will be issued", condition(status, refusal));
  if (status.certificate) return verdict("done", "Its certificate was issued");
  return verdict("waiting", holds(status, "Approved") ? "It is not signed yet" : "It is not approved yet");
}

export function eventHealth({ type, reason, message, note }: Fields): Health {
  const source = { reason, message: text(message) || note };
  if (type === "Warning") return verdict("failing", "It is a warning", source);
  return verdict(type === "Normal" ? "ok" : "unknown", "It is a notice", source);
}
