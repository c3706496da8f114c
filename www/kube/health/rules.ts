import { type Fields, isRecord, qualifiedKind, record, records, text } from "../fields.js";
import { generalHealth } from "./general.js";
import {
  apiServiceHealth,
  claimHealth,
  definitionHealth,
  eventHealth,
  loadBalancerHealth,
  nodeHealth,
  serviceHealth,
  signingRequestHealth,
  volumeHealth,
} from "./infrastructure.js";
import { lostPodHealth, podHealth } from "./pod.js";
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

const RULES: ReadonlyMap<string, Rule> = new Map<string, Rule>([
  ["Pod", podHealth],
  ["Node", nodeHealth],
  ["Service", serviceHealth],
  ["PersistentVolume", volumeHealth],
  ["PersistentVolumeClaim", claimHealth],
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

/** `now` matters only for a container that has restarted: see `settlesAt`. */
export function healthAt(given: unknown, now: number): Health {
  const object = record(given);
  const [metadata, spec, status] = [record(object.metadata), record(object.spec), record(object.status)];
  const kind = qualifiedKind(object);
  if (kind === "Event" || kind === "Event.events.k8s.io") return eventHealth(object);
  const parts = { object, metadata, spec, status, now };
  // A pod on a lost node cannot finish being deleted, and the node is the reason.
  if (metadata.deletionTimestamp)
    return (kind === "Pod" && lostPodHealth(parts)) || deletion(metadata, status);
  // The server gives every object of these kinds a status. Without one, `select` has removed the evidence.
  const hasEvidence = isRecord(object.status) || (kind === "Service" && spec.type !== "LoadBalancer");
  return (hasEvidence ? RULES.get(kind)?.(parts) : undefined) ?? generalHealth(parts);
}
