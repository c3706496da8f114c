import { type Fields, isRecord, qualifiedKind, record, records, text } from "../fields.js";
import { generalHealth } from "./general.js";
import {
  apiServiceHealth,
  definitionHealth,
  eventHealth,
  loadBalancerHealth,
  nodeHealth,
  serviceHealth,
  signingRequestHealth,
  volumeHealth,
} from "./infrastructure.js";
import { podHealth } from "./pod.js";
import { type Health, type Rule, verdict } from "./verdict.js";
import {
  autoscalerHealth,
  cronJobHealth,
  daemonSetHealth,
  deploymentHealth,
  disruptionBudgetHealth,
  jobHealth,
  replicaSetHealth,
  statefulSetHealth,
} from "./workloads.js";

export type { Health, HealthState } from "./verdict.js";

const RULES: ReadonlyMap<string, Rule> = new Map<string, Rule>([
  ["Pod", podHealth],
  ["Node", nodeHealth],
  ["Service", serviceHealth],
  ["PersistentVolume", volumeHealth],
  ["PersistentVolumeClaim", volumeHealth],
  ["ReplicationController", replicaSetHealth],
  ["Deployment.apps", deploymentHealth],
  ["ReplicaSet.apps", replicaSetHealth],
  ["StatefulSet.apps", statefulSetHealth],
  ["DaemonSet.apps", daemonSetHealth],
  ["Job.batch", jobHealth],
  ["CronJob.batch", cronJobHealth],
  ["HorizontalPodAutoscaler.autoscaling", autoscalerHealth],
  ["PodDisruptionBudget.policy", disruptionBudgetHealth],
  ["Ingress.networking.k8s.io", loadBalancerHealth],
  ["APIService.apiregistration.k8s.io", apiServiceHealth],
  ["CustomResourceDefinition.apiextensions.k8s.io", definitionHealth],
  ["CertificateSigningRequest.certificates.k8s.io", signingRequestHealth],
]);

function deletion(metadata: Fields, status: Fields): Health {
  const finalizers = [metadata.finalizers].flat().map(text).filter(Boolean).join(", ");
  // A namespace says in its conditions what is left in it.
  const remaining = records(status.conditions).find(
    (one) => one.status === "True" && text(one.type).startsWith("Namespace"),
  );
  return verdict("waiting", `It is being deleted${finalizers && `, and waits for ${finalizers}`}`, remaining);
}

/**
 * How an object is doing, and why. With no evidence the state is `unknown`. It never throws.
 *
 *     health(pod); // { state: "failing", reason: "Container web exited with code 137 (OOMKilled)." }
 */
export function health(given: unknown): Health {
  const object = record(given);
  const [metadata, spec, status] = [record(object.metadata), record(object.spec), record(object.status)];
  const kind = qualifiedKind(object);
  if (kind === "Event" || kind === "Event.events.k8s.io") return eventHealth(object);
  if (metadata.deletionTimestamp) return deletion(metadata, status);
  const parts = { object, metadata, spec, status };
  // The server gives every object of these kinds a status. Without one, `select` has removed the evidence.
  const hasEvidence = isRecord(object.status) || (kind === "Service" && spec.type !== "LoadBalancer");
  return (hasEvidence ? RULES.get(kind)?.(parts) : undefined) ?? generalHealth(parts);
}
