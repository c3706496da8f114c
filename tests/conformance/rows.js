// Objects, with the columns and cells that a server must print for them. AGE stands for a fresh age.
export const AGE = Symbol("age");

const hoursAgo = (hours) => `${new Date(Date.now() - hours * 3_600_000).toISOString().slice(0, 19)}Z`;
const containers = [
  { name: "app", image: "app:1" },
  { name: "log", image: "log:2" },
];
const template = { metadata: { labels: { app: "a", tier: "x" } }, spec: { containers } };
const selector = {
  matchLabels: { tier: "x" },
  matchExpressions: [{ key: "app", operator: "In", values: ["b", "a"] }],
};
const workload = ["app,log", "app:1,log:2", "app in (a,b),tier=x"];
const jobTemplate = { ...template, spec: { containers, restartPolicy: "Never" } };

const running = { ready: true, state: { running: {} } };
const waiting = (reason) => ({ state: { waiting: { reason } } });
const ended = (exitCode, reason) => ({ state: { terminated: { exitCode, reason } } });
const statuses = (...states) => states.map((state, i) => ({ ...containers[i], imageID: "", ...state }));
const pod = (status, cells, spec = {}) => ({
  path: "/api/v1/namespaces/NS/pods",
  columns: "Name|Ready|Status|Restarts|Age|+IP|+Node|+Nominated Node|+Readiness Gates",
  object: { spec: { containers, ...spec } },
  status,
  cells: [...cells, AGE, status.podIP ?? "<none>", spec.nodeName ?? "<none>", "<none>", "<none>"],
});
const init = (state) => ({ initContainerStatuses: [{ name: "init", image: "i", imageID: "", ...state }] });
const initContainers = [{ name: "init", image: "i" }];
const crashing = {
  ...waiting("CrashLoopBackOff"),
  restartCount: 3,
  lastState: { terminated: { exitCode: 1, finishedAt: hoursAgo(30.5) } },
};

const claim = (spec, status, cells) => ({
  path: "/api/v1/namespaces/NS/persistentvolumeclaims",
  columns: "Name|Status|Volume|Capacity|Access Modes|StorageClass|VolumeAttributesClass|Age|+VolumeMode",
  object: {
    spec: {
      accessModes: ["ReadWriteOnce"],
      storageClassName: "fast",
      resources: { requests: { storage: "1Gi" } },
      ...spec,
    },
  },
  status,
  cells: [...cells, "fast", "<unset>", AGE, "Filesystem"],
});

export const ROWS = {
  "a pending pod": pod({}, ["0/2", "Pending", "0"]),
  "a running pod": pod(
    { phase: "Running", podIP: "10.1.0.1", containerStatuses: statuses(running, running) },
    ["2/2", "Running", "0"],
    { nodeName: "n1" },
  ),
  "a crash-looping pod": pod({ phase: "Running", containerStatuses: statuses(running, crashing) }, [
    "1/2",
    "CrashLoopBackOff",
    "3 (30h ago)",
  ]),
  "a pod with a failed container": pod({ containerStatuses: statuses(ended(7), running) }, [
    "1/2",
    "ExitCode:7",
    "0",
  ]),
  "a half-completed pod": pod({ containerStatuses: statuses(ended(0, "Completed"), running) }, [
    "1/2",
    "NotReady",
    "0",
  ]),
  "an evicted pod": pod({ phase: "Failed", reason: "Evicted" }, ["0/2", "Evicted", "0"]),
  "an initializing pod": pod(init(running), ["0/2", "Init:0/1", "0"], { initContainers }),
  "a pod stuck at init": pod(init(crashing), ["0/2", "Init:CrashLoopBackOff", "3 (30h ago)"], {
    initContainers,
  }),
  "a pod with a sidecar": pod(
    {
      phase: "Running",
      ...init({ ...running, started: true }),
      containerStatuses: statuses(running, running),
    },
    ["3/3", "Running", "0"],
    { initContainers: [{ ...initContainers[0], restartPolicy: "Always" }] },
  ),
  "a Deployment": {
    path: "/apis/apps/v1/namespaces/NS/deployments",
    columns: "Name|Ready|Up-to-date|Available|Age|+Containers|+Images|+Selector",
    object: { spec: { replicas: 4, selector, template } },
    status: { replicas: 4, updatedReplicas: 3, readyReplicas: 2, availableReplicas: 1 },
    cells: ["2/4", 3, 1, AGE, ...workload],
  },
  "a ReplicaSet": {
    path: "/apis/apps/v1/namespaces/NS/replicasets",
    columns: "Name|Desired|Current|Ready|Age|+Containers|+Images|+Selector",
    object: { spec: { replicas: 3, selector, template } },
    status: { replicas: 2, readyReplicas: 1 },
    cells: [3, 2, 1, AGE, ...workload],
  },
  "a StatefulSet": {
    path: "/apis/apps/v1/namespaces/NS/statefulsets",
    columns: "Name|Ready|Age|+Containers|+Images",
    object: { spec: { selector, template } },
    cells: ["0/1", AGE, ...workload.slice(0, 2)],
  },
  "a DaemonSet": {
    path: "/apis/apps/v1/namespaces/NS/daemonsets",
    columns:
      "Name|Desired|Current|Ready|Up-to-date|Available|Node Selector|Age|+Containers|+Images|+Selector",
    object: { spec: { selector, template } },
    status: {
      desiredNumberScheduled: 5,
      currentNumberScheduled: 4,
      numberReady: 3,
      updatedNumberScheduled: 2,
    },
    cells: [5, 4, 3, 2, 0, "<none>", AGE, ...workload],
  },
  "a Job": {
    path: "/apis/batch/v1/namespaces/NS/jobs",
    columns: "Name|Status|Completions|Duration|Age|+Containers|+Images|+Selector",
    object: { spec: { completions: 3, manualSelector: true, selector, template: jobTemplate } },
    status: { succeeded: 1, startTime: hoursAgo(53.5) },
    cells: ["Running", "1/3", "2d5h", AGE, ...workload],
  },
  "a CronJob": {
    path: "/apis/batch/v1/namespaces/NS/cronjobs",
    columns: "Name|Schedule|Timezone|Suspend|Active|Last Schedule|Age|+Containers|+Images|+Selector",
    object: { spec: { schedule: "0 * * * *", jobTemplate: { spec: { template: jobTemplate } } } },
    cells: ["0 * * * *", "<none>", "False", 0, "<none>", AGE, ...workload.slice(0, 2), "<none>"],
  },
  "a Service": {
    path: "/api/v1/namespaces/NS/services",
    columns: "Name|Type|Cluster-IP|External-IP|Port(s)|Age|+Selector",
    object: {
      spec: {
        type: "LoadBalancer",
        clusterIP: "10.0.0.50",
        ports: [{ port: 80, nodePort: 30080 }],
        selector: { a: "b" },
      },
    },
    cells: ["LoadBalancer", "10.0.0.50", "<pending>", "80:30080/TCP", AGE, "a=b"],
  },
  "an Ingress": {
    path: "/apis/networking.k8s.io/v1/namespaces/NS/ingresses",
    columns: "Name|Class|Hosts|Address|Ports|Age",
    object: { spec: { rules: [{ host: "a.example.com" }], tls: [{}] } },
    status: { loadBalancer: { ingress: [{ ip: "203.0.113.1" }] } },
    cells: ["<none>", "a.example.com", "203.0.113.1", "80, 443", AGE],
  },
  "a Node": {
    path: "/api/v1/nodes",
    columns:
      "Name|Status|Roles|Age|Version|+Internal-IP|+External-IP|+OS-Image|+Kernel-Version|+Container-Runtime",
    object: { metadata: { labels: { "node-role.kubernetes.io/worker": "" } }, spec: { unschedulable: true } },
    status: {
      conditions: [{ type: "Ready", status: "True" }],
      addresses: [{ type: "InternalIP", address: "10.2.0.1" }],
      nodeInfo: { kubeletVersion: "v1.34.0", osImage: "Linux" },
    },
    cells: [
      "Ready,SchedulingDisabled",
      "worker",
      AGE,
      "v1.34.0",
      "10.2.0.1",
      "<none>",
      "Linux",
      "<unknown>",
      "<unknown>",
    ],
  },
  "a Namespace": {
    path: "/api/v1/namespaces",
    columns: "Name|Status|Age",
    object: {},
    cells: ["Active", AGE],
  },
  "a pending claim": claim({}, undefined, ["Pending", "", "", ""]),
  "a bound claim": claim(
    { volumeName: "disk" },
    { phase: "Bound", capacity: { storage: "2Gi" }, accessModes: ["ReadWriteMany", "ReadWriteOnce"] },
    ["Bound", "disk", "2Gi", "RWO,RWX"],
  ),
  "a ConfigMap": {
    path: "/api/v1/namespaces/NS/configmaps",
    columns: "Name|Data|Age",
    object: { data: { a: "" }, binaryData: { b: "" } },
    cells: [2, AGE],
  },
  "a Secret": {
    path: "/api/v1/namespaces/NS/secrets",
    columns: "Name|Type|Data|Age",
    object: { data: { a: "" } },
    cells: ["Opaque", 1, AGE],
  },
  "an Event": {
    path: "/api/v1/namespaces/NS/events",
    columns: "Last Seen|Type|Reason|Object|+Subobject|+Source|Message|+First Seen|+Count|+Name",
    object: {
      ...{
        type: "Warning",
        reason: "BackOff",
        message: "again ",
        count: 4,
        source: { component: "kubelet", host: "n1" },
      },
      ...{ firstTimestamp: hoursAgo(24 * 20.5), lastTimestamp: hoursAgo(9.5) },
      involvedObject: { kind: "Pod", name: "web", namespace: "NS" },
    },
    cells: ["9h", "Warning", "BackOff", "pod/web", "", "kubelet, n1", "again", "20d", 4],
  },
};
