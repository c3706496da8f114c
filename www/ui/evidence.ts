import { PROVISIONING } from "../kube/health/infrastructure.js";
import { POD_PATHS } from "../kube/health/pod.js";
import { BUILTIN, readKinds } from "../lib/discovery/builtin.js";
import { findKind } from "../lib/discovery/names.js";
import type { Path } from "../lib/index.js";

/** What a kind's health is read from. Only `"pod"` and `"object"` make the server send more than cells and metadata. */
export type Evidence = "pod" | "event cells" | "metadata" | "object";

const KINDS = [
  ...BUILTIN,
  ...readKinds({
    "/v1": "PodTemplate",
    "apps/v1": "ControllerRevision",
    "events.k8s.io/v1": "Event:ev",
    "networking.k8s.io/v1": "IngressClass!",
    "storage.k8s.io/v1": "CSIDriver! CSINode!",
    "scheduling.k8s.io/v1": "PriorityClass!pc",
    "node.k8s.io/v1": "RuntimeClass!",
    "admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration! ValidatingWebhookConfiguration!",
  }),
];

/** The kinds among those that have no status which tells of health. */
const WITHOUT_HEALTH =
  /Secret|ConfigMap|ServiceAccount|LimitRange|Quota|Template|Endpoint|Revision|Role|Policy|Class|Lease|CSI|Webhook/;

export function evidenceFor(resource: string): Evidence {
  const kind = findKind(String(resource).trim(), KINDS, true)?.kind ?? "";
  if (kind === "Pod") return "pod";
  if (kind === "Event") return "event cells";
  return WITHOUT_HEALTH.test(kind) ? "metadata" : "object";
}

const AGE = ["metadata.creationTimestamp"];
const DELETION = [...AGE, "metadata.deletionTimestamp", "metadata.finalizers"];
/** Where autoscaling/v1 keeps its conditions, and where a claim says that a volume is being made. */
const ANNOTATIONS = ["autoscaling.alpha.kubernetes.io/conditions", ...PROVISIONING].map((name) => [
  "metadata",
  "annotations",
  name,
]);

/** The paths that a table of this kind needs for its ages and its health. */
export function pathsFor(resource: string): readonly Path[] {
  const evidence = evidenceFor(resource);
  if (evidence === "pod") return [...DELETION, ...POD_PATHS];
  if (evidence === "object") return [...DELETION, "metadata.generation", ...ANNOTATIONS, "spec", "status"];
  return evidence === "metadata" ? DELETION : AGE;
}
