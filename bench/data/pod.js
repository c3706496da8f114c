// A pod as kube-apiserver 1.34 prints it. What differs between the pods of a workload is a «blank».
import { sorted } from "./workload.js";

const LIST_KEYS = {
  conditions: ["type"],
  containers: ["name"],
  env: ["name"],
  ownerReferences: ["uid"],
  podIPs: ["ip"],
  ports: ["containerPort", "protocol"],
  volumeMounts: ["mountPath"],
  volumes: ["name"],
};
const ATOMIC = new Set(["nodeSelector", "secretKeyRef"]);
/** Fields that were there before a manager wrote into them, so that it does not own their being there. */
const ALWAYS_THERE = new Set(["metadata", "spec", "status", "containers", "conditions"]);

/** The `fieldsV1` of a manager that wrote `value`. */
function fieldsOf(value, name) {
  if (typeof value !== "object" || value === null || ATOMIC.has(name)) return {};
  const keys = LIST_KEYS[name];
  if (Array.isArray(value) && !keys) return {};
  const children = Array.isArray(value)
    ? value.map((item) => [
        `k:${JSON.stringify(item, keys)}`,
        name === "ownerReferences" ? {} : fieldsOf(item, "item"),
      ])
    : Object.entries(value)
        .filter(([, child]) => child !== undefined)
        .map(([key, child]) => [`f:${key}`, fieldsOf(child, key)]);
  const own = name && children.length && !ALWAYS_THERE.has(name) ? [[".", {}]] : [];
  return sorted(Object.fromEntries([...own, ...children]));
}

const manager = (name, time, written, subresource) => ({
  manager: name,
  operation: "Update",
  apiVersion: "v1",
  time,
  fieldsType: "FieldsV1",
  fieldsV1: fieldsOf(written),
  subresource,
});

const TOKEN_MOUNT = {
  name: "kube-api-access-«token»",
  readOnly: true,
  mountPath: "/var/run/secrets/kubernetes.io/serviceaccount",
};
const TOKEN_VOLUME = {
  name: TOKEN_MOUNT.name,
  projected: {
    sources: [
      { serviceAccountToken: { expirationSeconds: 3607, path: "token" } },
      { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "ca.crt" }] } },
      {
        downwardAPI: {
          items: [{ path: "namespace", fieldRef: { apiVersion: "v1", fieldPath: "metadata.namespace" } }],
        },
      },
    ],
    defaultMode: 420,
  },
};
const TOLERATIONS = ["not-ready", "unreachable"].map((taint) => ({
  key: `node.kubernetes.io/${taint}`,
  operator: "Exists",
  effect: "NoExecute",
  tolerationSeconds: 300,
}));

const unlessEmpty = (list) => (list.length ? list : undefined);

/** `admitted` adds what the server and the scheduler add to the controller's request. */
function specOf(workload, admitted) {
  return {
    volumes: unlessEmpty([...workload.volumes, ...(admitted ? [TOKEN_VOLUME] : [])]),
    containers: workload.containers.map((container) => ({
      ...container,
      volumeMounts: unlessEmpty([...container.volumeMounts, ...(admitted ? [TOKEN_MOUNT] : [])]),
    })),
    restartPolicy: "Always",
    terminationGracePeriodSeconds: workload.grace,
    dnsPolicy: "ClusterFirst",
    nodeSelector: workload.nodeSelector,
    serviceAccountName: workload.app,
    serviceAccount: workload.app,
    nodeName: admitted ? "«node»" : undefined,
    securityContext: workload.securityContext,
    schedulerName: "default-scheduler",
    tolerations: admitted ? TOLERATIONS : undefined,
    priority: admitted ? 0 : undefined,
    enableServiceLinks: true,
    preemptionPolicy: admitted ? "PreemptLowerPriority" : undefined,
  };
}

function containerStatus(workload, index, health) {
  const { name, image } = workload.containers[index];
  const troubled = index === 0 && health !== "running";
  const crashing = troubled && health === "crashing";
  const message = `back-off 5m0s restarting failed container=${name} pod=«name»_${workload.namespace}(«uid»)`;
  const terminated = {
    exitCode: 1,
    reason: "Error",
    startedAt: "«started»",
    finishedAt: "«changed»",
    containerID: "containerd://«lastContainer»",
  };
  return {
    name,
    state: crashing
      ? { waiting: { reason: "CrashLoopBackOff", message } }
      : { running: { startedAt: troubled ? "«changed»" : "«started»" } },
    lastState: troubled ? { terminated } : {},
    ready: !crashing,
    restartCount: troubled ? "«#restarts»" : 0,
    image,
    imageID: `${image.split(":")[0]}@sha256:${workload.digests[index]}`,
    containerID: `containerd://«container${index}»`,
    started: !crashing,
  };
}

function statusOf(workload, health) {
  const condition = (type, lastTransitionTime, met = true) => ({
    type,
    status: met ? "True" : "False",
    lastProbeTime: null,
    lastTransitionTime,
    reason: met ? undefined : "ContainersNotReady",
    message: met ? undefined : `containers with unready status: [${workload.containers[0].name}]`,
  });
  return {
    phase: "Running",
    conditions: [
      condition("PodReadyToStartContainers", "«started»"),
      condition("Initialized", "«created»"),
      condition("Ready", "«changed»", health !== "crashing"),
      condition("ContainersReady", "«changed»", health !== "crashing"),
      condition("PodScheduled", "«created»"),
    ],
    hostIP: "«hostIP»",
    hostIPs: [{ ip: "«hostIP»" }],
    podIP: "«podIP»",
    podIPs: [{ ip: "«podIP»" }],
    startTime: "«created»",
    containerStatuses: workload.containers.map((_, index) => containerStatus(workload, index, health)),
    qosClass: "Burstable",
  };
}

/** `health` is "running", "restarted" or "crashing". */
export function podOf(workload, health) {
  const generateName = `${workload.owner.name}-`;
  const { labels, annotations, namespace } = workload;
  const ownerReferences = [
    {
      apiVersion: "apps/v1",
      kind: "ReplicaSet",
      ...workload.owner,
      controller: true,
      blockOwnerDeletion: true,
    },
  ];
  const status = statusOf(workload, health);
  const requested = {
    metadata: { generateName, labels, annotations, ownerReferences },
    spec: specOf(workload, false),
  };
  const reported = { ...status, conditions: status.conditions.slice(0, -1), qosClass: undefined };
  return {
    kind: "Pod",
    apiVersion: "v1",
    metadata: {
      name: "«name»",
      generateName,
      namespace,
      uid: "«uid»",
      resourceVersion: "«resourceVersion»",
      generation: 1,
      creationTimestamp: "«created»",
      labels,
      annotations,
      ownerReferences,
      managedFields: [
        manager("kube-controller-manager", "«created»", requested),
        manager("kubelet", "«changed»", { status: reported }, "status"),
      ],
    },
    spec: specOf(workload, true),
    status,
  };
}

/** The same pod as a one-row Table with `includeObject=Object`, as the widget asks for it. */
export function tableOf(workload, health) {
  const count = workload.containers.length;
  const cells = [
    "«name»",
    `${health === "crashing" ? count - 1 : count}/${count}`,
    health === "crashing" ? "CrashLoopBackOff" : "Running",
    health === "running" ? "0" : "«restarts» (4m ago)",
    "«age»",
    "«podIP»",
    "«node»",
    "<none>",
    "<none>",
  ];
  return {
    kind: "Table",
    apiVersion: "meta.k8s.io/v1",
    metadata: { resourceVersion: "«resourceVersion»" },
    columnDefinitions: null,
    rows: [{ cells, object: podOf(workload, health) }],
  };
}

export const COLUMNS = "Name,Ready,Status,Restarts,Age,IP,Node,Nominated Node,Readiness Gates"
  .split(",")
  .map((name, index) => ({
    name,
    type: "string",
    format: index === 0 ? "name" : "",
    description: "",
    priority: index < 5 ? 0 : 1,
  }));
