import type { Path } from "../lib/index.js";

/** What a kind's health is read from. Only `"object"` makes the server send more than cells and metadata. */
export type Evidence = "pod cells" | "event cells" | "metadata" | "object";

/** Built-in kinds, by API group, under every name that they go by. */
const BUILT_IN: readonly (readonly [group: string, names: RegExp, evidence: Evidence])[] = [
  ["", /^(pods?|po)$/, "pod cells"],
  ["", /^(events?|ev)$/, "event cells"],
  ["events.k8s.io", /^(events?|ev)$/, "event cells"],
  // The rest have no status that tells of health.
  ["", /^((secret|configmap|serviceaccount|limitrange|resourcequota|podtemplate)s?|endpoints)$/, "metadata"],
  ["", /^(cm|sa|ep|limits|quota)$/, "metadata"],
  ["apps", /^controllerrevisions?$/, "metadata"],
  ["rbac.authorization.k8s.io", /^(cluster)?role(binding)?s?$/, "metadata"],
  ["networking.k8s.io", /^(networkpolic(y|ies)|netpol|ingressclass(es)?)$/, "metadata"],
  ["discovery.k8s.io", /^endpointslices?$/, "metadata"],
  ["coordination.k8s.io", /^leases?$/, "metadata"],
  ["storage.k8s.io", /^(storageclass(es)?|sc|csi(driver|node)s?)$/, "metadata"],
  ["scheduling.k8s.io", /^(priorityclass(es)?|pc)$/, "metadata"],
  ["node.k8s.io", /^runtimeclass(es)?$/, "metadata"],
  ["admissionregistration.k8s.io", /^(mutating|validating)webhookconfigurations?$/, "metadata"],
];

/** `resource` is `name`, `name.group` or `name.version.group`, and the start of a group will do. */
export function evidenceFor(resource: string): Evidence {
  const [name = "", ...rest] = String(resource).trim().toLowerCase().split(".");
  const qualifier = rest.join(".").replace(/^v\d\w*(\.|$)/, "");
  const found = BUILT_IN.find(([group, names]) => names.test(name) && group.startsWith(qualifier));
  return found?.[2] ?? "object";
}

const AGE = ["metadata.creationTimestamp"];
const DELETION = [...AGE, "metadata.deletionTimestamp", "metadata.finalizers"];
/** Where autoscaling/v1 keeps its conditions. */
const AUTOSCALER = ["metadata", "annotations", "autoscaling.alpha.kubernetes.io/conditions"];

/** The paths that a table of this kind needs for its ages and its health. */
export function pathsFor(resource: string): readonly Path[] {
  const evidence = evidenceFor(resource);
  if (evidence === "object") return [...DELETION, "metadata.generation", AUTOSCALER, "spec", "status"];
  return evidence === "metadata" ? DELETION : AGE;
}
