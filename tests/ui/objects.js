// Objects that both the real and the in-memory server accept.

export const secondsAgo = (seconds) =>
  new Date(Date.now() - seconds * 1000).toISOString().replace(/\.\d+/, "");

/** `waiting` is a container's reason, such as "CrashLoopBackOff". `lastRestart` is in seconds ago. */
export function pod(name, options = {}) {
  const { namespace = "default", node = "node-1", phase = "Running", image = "web:1", labels } = options;
  const { waiting, restarts = 0, lastRestart, age } = options;
  const ready = phase === "Running" && !waiting;
  const finished = { exitCode: 1, reason: "Error", finishedAt: secondsAgo(lastRestart ?? 0) };
  const container = {
    name: "main",
    image,
    imageID: "",
    ready,
    restartCount: restarts,
    state: waiting ? { waiting: { reason: waiting } } : { running: { startedAt: "2024-01-01T00:00:00Z" } },
    lastState: lastRestart ? { terminated: finished } : {},
  };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace, labels, creationTimestamp: age === undefined ? undefined : secondsAgo(age) },
    spec: { nodeName: node, containers: [{ name: "main", image }] },
    status: {
      phase,
      conditions: [{ type: "Ready", status: ready ? "True" : "False" }],
      containerStatuses: phase === "Running" ? [container] : undefined,
    },
  };
}

export const namespace = (name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });

export const numbered = (prefix, n) => `${prefix}-${String(n).padStart(4, "0")}`;

/** With the copy of itself that `kubectl apply` leaves in an annotation. */
export function secret(name, password) {
  const data = { password: btoa(password) };
  const applied = JSON.stringify({ kind: "Secret", data, stringData: { password } });
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": applied };
  return { apiVersion: "v1", kind: "Secret", metadata: { name, namespace: "default", annotations }, data };
}

export function event(name, about, fields) {
  const { kind, metadata } = about;
  return {
    apiVersion: "v1",
    kind: "Event",
    metadata: { name, namespace: metadata.namespace ?? "default" },
    involvedObject: { kind, name: metadata.name, namespace: metadata.namespace, uid: metadata.uid },
    type: "Warning",
    lastTimestamp: secondsAgo(5),
    ...fields,
  };
}

export const VAULT_CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "vaults.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { plural: "vaults", singular: "vault", kind: "Vault", shortNames: ["vlt"] },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
        additionalPrinterColumns: [
          { name: "Size", type: "string", jsonPath: ".spec.size" },
          { name: "Copies", type: "integer", jsonPath: ".spec.copies" },
          { name: "Sealed", type: "boolean", jsonPath: ".spec.sealed" },
          { name: "Note", type: "string", jsonPath: ".spec.note" },
          { name: "Rotated", type: "date", jsonPath: ".spec.rotated" },
          { name: "Owner", type: "string", jsonPath: ".spec.owner", priority: 1 },
          { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
        ],
      },
    ],
  },
};

export const vault = (name, spec) => ({
  apiVersion: "example.com/v1",
  kind: "Vault",
  metadata: { name, namespace: "default" },
  spec,
});

/** The CRD of vaults, with these printer columns instead. */
export function vaultCrdWith(additionalPrinterColumns) {
  const [version] = VAULT_CRD.spec.versions;
  return { ...VAULT_CRD, spec: { ...VAULT_CRD.spec, versions: [{ ...version, additionalPrinterColumns }] } };
}

export function deployment(name, spec, status) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: "main", image: "web:1" }] } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace: "default" },
    spec: { replicas: 1, selector: { matchLabels: labels }, template, ...spec },
    status: {
      observedGeneration: 1,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
      ...status,
    },
  };
}
