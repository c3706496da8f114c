import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { health, podStatus, requests } from "kubetide/kube";
import { createRandom } from "../../bench/data/random.js";
import { loadObjects } from "../support/node/recordings.js";
import { says } from "./objects.js";

const of =
  (apiVersion, kind) =>
  (status, spec = {}, metadata = {}) => ({
    apiVersion,
    kind,
    metadata: { name: "x", ...metadata },
    spec,
    status,
  });
const [pod, node, service] = ["Pod", "Node", "Service"].map((kind) => of("v1", kind));
const [claim, volume, namespace] = ["PersistentVolumeClaim", "PersistentVolume", "Namespace"].map((kind) =>
  of("v1", kind),
);
const [deployment, replicaSet, statefulSet, daemonSet] = [
  "Deployment",
  "ReplicaSet",
  "StatefulSet",
  "DaemonSet",
].map((kind) => of("apps/v1", kind));
const [job, cronJob] = ["Job", "CronJob"].map((kind) => of("batch/v1", kind));
const autoscaler = of("autoscaling/v2", "HorizontalPodAutoscaler");
const budget = of("policy/v1", "PodDisruptionBudget");
const ingress = of("networking.k8s.io/v1", "Ingress");
const apiService = of("apiregistration.k8s.io/v1", "APIService");
const definition = of("apiextensions.k8s.io/v1", "CustomResourceDefinition");
const signingRequest = of("certificates.k8s.io/v1", "CertificateSigningRequest");
const custom = of("example.com/v1", "Widget");

const containers = (state, more) => ({ containerStatuses: [{ name: "app", ready: false, state, ...more }] });
const replicas = (all, updated, available) => ({
  replicas: all,
  updatedReplicas: updated,
  availableReplicas: available,
});
const THREE = { replicas: 3 };
const [EARLY, LATE] = ["2025-01-01T00:00:00Z", "2025-01-02T00:00:00Z"];

/** A ready pod whose last run lasted `ran` seconds, and ended `ago` seconds ago. */
function restarted(ran, ago) {
  const at = (seconds) => new Date(Date.now() - seconds * 1000).toISOString().replace(/\.\d+/, "");
  const finishedAt = at(ago);
  const startedAt = new Date(Date.parse(finishedAt) - ran * 1000).toISOString();
  const lastState = { terminated: { exitCode: 137, startedAt, finishedAt } };
  const container = containers(
    { running: { startedAt: finishedAt } },
    { ready: true, restartCount: 4, lastState },
  );
  return pod({ phase: "Running", ...says("Ready=True"), ...container });
}

/** Each case is an object, its state, and perhaps the whole reason or a pattern for it. */
function check(cases) {
  for (const [name, [object, state, reason = /./]] of Object.entries(cases)) {
    test(`${name} is ${state}`, () => {
      const result = health(object);
      assert.equal(result.state, state, result.reason);
      (typeof reason === "string" ? assert.equal : assert.match)(result.reason, reason);
    });
  }
}

describe("a pod", () =>
  check({
    "that is ready": [pod({ phase: "Running", ...says("Ready=True") }), "ok"],
    "that is ready after a crash": [
      pod({
        phase: "Running",
        ...says("Ready=True"),
        ...containers({ running: {} }, { ready: true, lastState: { terminated: { exitCode: 1 } } }),
      }),
      "ok",
    ],
    "that is killed every minute": [
      restarted(60, 30),
      "failing",
      /keeps restarting, 4 times.*code 137 after 60 s/,
    ],
    "that has outlived its short runs": [restarted(60, 140), "ok", /last exited with code 137 at/],
    "that restarted just now, after an hour,": [restarted(3600, 1), "ok"],
    "that the control plane marked as not ready": [
      pod(
        { phase: "Running", ...says("Ready=False", "ContainersReady=True") },
        { nodeName: "n1" },
        { deletionTimestamp: LATE },
      ),
      "failing",
      /node n1/,
    ],
    "whose sidecar is being stopped": [
      pod(
        {
          phase: "Running",
          ...containers({ terminated: { exitCode: 0 } }),
          initContainerStatuses: [{ state: { terminated: { exitCode: 143 } } }],
        },
        { restartPolicy: "Never" },
      ),
      "done",
    ],
    "that no scheduler has seen": [pod({ phase: "Pending" }), "waiting", /no node/],
    "with only its phase selected": [pod({ phase: "Running" }), "unknown"],
    "that fails its probe": [
      pod({ phase: "Running", ...says("Ready=False"), ...containers({ running: {} }) }),
      "waiting",
      /Container app .* not ready/,
    ],
    "held by a readiness gate": [
      pod({
        phase: "Running",
        ...says("Ready=False ReadinessGatesNotReady", "ContainersReady=True"),
        ...containers({ running: {} }, { ready: true }),
      }),
      "waiting",
      /ReadinessGatesNotReady/,
    ],
    "that fits no node": [
      pod({ phase: "Pending", ...says("PodScheduled=False Unschedulable 0/3 nodes are available.") }),
      "waiting",
      "It is not scheduled (Unschedulable): 0/3 nodes are available.",
    ],
    "that is being created": [
      pod({ phase: "Pending", ...containers({ waiting: { reason: "ContainerCreating" } }) }),
      "waiting",
    ],
    "in its init container": [
      pod({ phase: "Pending", initContainerStatuses: [{ name: "migrate", state: { running: {} } }] }),
      "waiting",
      /migrate/,
    ],
    "whose init container fails": [
      pod({
        phase: "Pending",
        initContainerStatuses: [{ name: "migrate", state: { terminated: { exitCode: 2 } } }],
      }),
      "failing",
      "Container migrate exited with code 2.",
    ],
    "without its image": [
      pod({
        phase: "Pending",
        ...containers({ waiting: { reason: "ErrImagePull", message: "no such\ntag" } }),
      }),
      "failing",
      "Container app cannot start (ErrImagePull): no such tag.",
    ],
    "in a crash loop": [
      pod({
        phase: "Running",
        ...containers(
          { waiting: { reason: "CrashLoopBackOff" } },
          { lastState: { terminated: { exitCode: 137, reason: "OOMKilled" } } },
        ),
      }),
      "failing",
      "Container app is in CrashLoopBackOff, and last exited with code 137 (OOMKilled).",
    ],
    "failed by NodeShutdown": [pod({ phase: "Failed", reason: "NodeShutdown" }), "failing", /NodeShutdown/],
    "failed by OutOfnvidia.com/gpu": [
      pod({ phase: "Failed", reason: "OutOfnvidia.com/gpu" }),
      "failing",
      /OutOfnvidia.com\/gpu/,
    ],
    "evicted, whose container exited with 0,": [
      pod({
        phase: "Failed",
        reason: "Evicted",
        message: "Low on memory.",
        ...containers({ terminated: { exitCode: 0, reason: "Completed" } }),
      }),
      "failing",
      "It failed (Evicted): Low on memory.",
    ],
    "on a lost node": [pod({ phase: "Running", reason: "NodeLost", ...says("Ready=True") }), "failing"],
    "that succeeded, though its sidecar was killed,": [
      pod({ phase: "Succeeded", initContainerStatuses: [{ state: { terminated: { exitCode: 137 } } }] }),
      "done",
    ],
    "being deleted": [
      pod(
        { phase: "Running", ...says("Ready=True") },
        {},
        { deletionTimestamp: LATE, finalizers: ["example.com/hold"] },
      ),
      "waiting",
      /example.com\/hold/,
    ],
  }));

describe("a workload", () =>
  check({
    "with every replica": [deployment(replicas(3, 3, 3), THREE), "ok", "3 of 3 replicas are available."],
    "whose count of 0 is left out": [
      deployment(replicas(3, 3), THREE),
      "waiting",
      "0 of 3 replicas are available.",
    ],
    "whose pods are ready, and not yet available,": [
      deployment({ ...replicas(3, 3), readyReplicas: 3 }, THREE),
      "waiting",
      "0 of 3 replicas are available, as 3 must first stay ready for minReadySeconds.",
    ],
    "that is rolled back midway": [
      statefulSet({ ...replicas(3, 1, 3), currentRevision: "a", updateRevision: "a" }, THREE),
      "waiting",
      "1 of 3 replicas are updated.",
    ],
    "whose only node is lost": [daemonSet({ desiredNumberScheduled: 0, numberMisscheduled: 1 }), "waiting"],
    "with an active run and no success": [cronJob({ active: [{}], lastScheduleTime: LATE }), "unknown"],
    "in a rollout": [deployment(replicas(4, 1, 3), THREE), "waiting", "1 of 3 replicas are updated."],
    "with an old replica left": [deployment(replicas(4, 3, 3), THREE), "waiting", /1 old replica has/],
    "past its progress deadline": [
      deployment(
        { ...replicas(4, 1, 3), ...says("Available=True", "Progressing=False ProgressDeadlineExceeded") },
        THREE,
      ),
      "failing",
      /ProgressDeadlineExceeded/,
    ],
    "over its quota": [
      replicaSet(says("ReplicaFailure=True FailedCreate exceeded quota"), THREE),
      "failing",
      /exceeded quota/,
    ],
    "whose new spec is unseen": [
      deployment({ ...replicas(3, 3, 3), observedGeneration: 1 }, THREE, { generation: 2 }),
      "waiting",
    ],
    "that is paused": [deployment(replicas(3, 3, 3), { ...THREE, paused: true }), "suspended"],
    "scaled to zero": [replicaSet({ replicas: 0 }, { replicas: 0 }), "ok"],
    "without its status": [deployment(undefined, THREE), "unknown"],
    "updated up to its partition": [
      statefulSet(
        { ...replicas(3, 1, 3), currentRevision: "a", updateRevision: "b" },
        { ...THREE, updateStrategy: { rollingUpdate: { partition: 2 } } },
      ),
      "ok",
    ],
    "between two revisions": [
      statefulSet({ ...replicas(3, 1, 3), currentRevision: "a", updateRevision: "b" }, THREE),
      "waiting",
    ],
    "that updates on delete": [
      daemonSet({ desiredNumberScheduled: 2, numberAvailable: 2 }, { updateStrategy: { type: "OnDelete" } }),
      "ok",
    ],
    "missing on a node": [
      daemonSet({ desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 1 }),
      "waiting",
      /1 of 2/,
    ],
    "that no controller has seen": [
      daemonSet({ desiredNumberScheduled: 0 }, {}, { generation: 1 }),
      "waiting",
    ],
    "that is a running Job": [job({ active: 1 }), "waiting"],
    "that is a complete Job": [job({ failed: 1, ...says("Complete=True") }), "done"],
    "that is a failed Job": [job(says("Failed=True DeadlineExceeded")), "failing", /DeadlineExceeded/],
    "that is a resumed Job": [job(says("Suspended=False JobResumed")), "waiting"],
    "whose last run failed": [cronJob({ lastScheduleTime: LATE, lastSuccessfulTime: EARLY }), "failing"],
    "whose last run succeeded": [cronJob({ lastScheduleTime: EARLY, lastSuccessfulTime: LATE }), "ok"],
    "that has never run": [cronJob({}), "unknown"],
  }));

describe("among the other built-in kinds,", () =>
  check({
    "a ready node": [node(says("DiskPressure=False", "Ready=True")), "ok"],
    "a silent node": [node(says("Ready=Unknown NodeStatusUnknown"), { unschedulable: true }), "failing"],
    "a node short of disk": [node(says("DiskPressure=True", "Ready=True")), "failing", /DiskPressure/],
    "a cordoned node": [node(says("Ready=True"), { unschedulable: true }), "suspended"],
    "a plain Service": [service(undefined, { type: "ClusterIP" }), "unknown"],
    "a load balancer with no address": [service({ loadBalancer: {} }, { type: "LoadBalancer" }), "waiting"],
    "an Ingress with an address": [ingress({ loadBalancer: { ingress: [{ ip: "192.0.2.1" }] } }), "ok"],
    "a bound claim": [claim({ phase: "Bound" }), "ok"],
    "a lost claim": [claim({ phase: "Lost" }), "failing"],
    "a released volume": [volume({ phase: "Released" }), "done"],
    "an active namespace": [namespace({ phase: "Active" }), "ok"],
    "a namespace that will not go": [
      namespace(
        says("NamespaceContentRemaining=True SomeResourcesRemain 2 pods"),
        {},
        { deletionTimestamp: LATE },
      ),
      "waiting",
      /2 pods/,
    ],
    "an autoscaler without metrics": [
      autoscaler(says("AbleToScale=True", "ScalingActive=False FailedGetResourceMetric")),
      "failing",
    ],
    "an autoscaler at its limit": [
      autoscaler(says("AbleToScale=True", "ScalingLimited=True TooManyReplicas")),
      "ok",
    ],
    "an autoscaler of the first version": [
      autoscaler(
        {},
        {},
        {
          annotations: {
            "autoscaling.alpha.kubernetes.io/conditions": JSON.stringify(
              says("AbleToScale=False FailedGetScale").conditions,
            ),
          },
        },
      ),
      "failing",
    ],
    "a broken disruption budget": [budget({ currentHealthy: 1, desiredHealthy: 2 }), "failing"],
    "a disruption budget with nothing to spare": [
      budget({ currentHealthy: 2, desiredHealthy: 2, ...says("DisruptionAllowed=False InsufficientPods") }),
      "ok",
    ],
    "an unavailable APIService": [apiService(says("Available=False MissingEndpoints")), "failing"],
    "a CRD whose name is taken": [definition(says("NamesAccepted=False PluralConflict")), "failing"],
    "a denied signing request": [signingRequest(says("Denied=True")), "failing"],
    "a warning": [
      { apiVersion: "v1", kind: "Event", type: "Warning", reason: "BackOff" },
      "failing",
      /BackOff/,
    ],
    "a ConfigMap": [{ apiVersion: "v1", kind: "ConfigMap", data: { status: "ok" } }, "unknown"],
  }));

describe("a custom resource", () =>
  check({
    "with no status": [custom(undefined), "unknown"],
    "with a status that says nothing": [
      custom({ url: "https://example.com", observedGeneration: 1 }),
      "unknown",
    ],
    "with a phase that is not understood": [
      custom({ phase: "Purple", readyReplicas: 3 }, THREE),
      "unknown",
      /Purple/,
    ],
    "named like a built-in kind": [
      of("example.com/v1", "Service")(says("Ready=False RevisionFailed")),
      "failing",
    ],
    "whose count of 0 is left out": [
      custom({ replicas: 3 }, THREE),
      "waiting",
      "0 of 3 replicas are available.",
    ],
    "with too few instances": [
      custom({ phase: "Running", readyInstances: 1 }, { instances: 2 }),
      "waiting",
      "1 of 2 instances are ready.",
    ],
    "with enough replicas": [custom({ readyReplicas: 3 }, THREE), "ok"],
    "with Ready=Unknown while it reconciles": [
      custom(says("Reconciling=True Progressing", "Ready=Unknown Progressing")),
      "waiting",
    ],
    "with Ready=True and the message that an upgrade succeeded": [
      custom(says("Ready=True UpgradeSucceeded Helm upgrade succeeded")),
      "ok",
    ],
    "with Ready=True beside the status that an upgrade succeeded": [
      custom({ status: "upgrade succeeded", ...says("Ready=True") }),
      "ok",
    ],
    "with Ready=False and no sign of work": [
      custom(says("Ready=False BadPassword it was wrong")),
      "failing",
      "Its condition Ready is False (BadPassword): it was wrong.",
    ],
    "with Ready=False while it is issued": [
      custom(says("Ready=False DoesNotExist", "Issuing=True")),
      "waiting",
    ],
    "that is ready but not synced": [custom(says("Ready=True", "Synced=False ReconcileError")), "failing"],
    "that is ready and idle": [
      custom(says("Ready=True", "Active=False NoTraffic", "Degraded=False", "Stalled=False")),
      "ok",
    ],
    "that is available and degraded": [custom(says("Available=True", "Degraded=True")), "failing"],
    "that has finished progressing": [
      custom(says("Available=True", "Progressing=True NewReplicaSetAvailable")),
      "ok",
    ],
    "that recovered from a failure": [custom(says("Ready=False Failed", "Ready=True")), "ok"],
    "that was ready for an earlier spec": [
      custom({ observedGeneration: "1", ...says("Ready=True") }, {}, { generation: 2 }),
      "waiting",
    ],
    "that one of its gateways refused": [
      custom({ parents: [says("Accepted=True"), says("Accepted=False NotAllowedByListeners")] }),
      "failing",
    ],
    "with its health in a member": [
      custom({ sync: { status: "Synced" }, health: { status: "Degraded" } }),
      "failing",
      /health.status is Degraded/,
    ],
    "whose last run failed, and that is ready,": [
      custom({ lastRun: { state: "Failed" }, phase: "Ready" }),
      "ok",
    ],
    "with an error and no other news": [custom({ error: { message: "disk full" } }), "failing", /disk full/],
    "with an error from before it was ready": [custom({ error: "disk full", ready: true }), "ok"],
    "with a zone that lacks members": [custom({ zones: { a: { members: 3, readyMembers: 1 } } }), "waiting"],
    "that was accepted for an earlier spec": [
      custom(
        { phase: "Active", conditions: [{ type: "Accepted", status: "True", observedGeneration: 1 }] },
        {},
        { generation: 2 },
      ),
      "waiting",
    ],
    "whose scaling is active": [custom(says("ScalingActive=True", "Ready=True")), "ok"],
    'in the phase "Setting up"': [custom({ phase: "Setting up" }), "waiting"],
    "that is suspended": [custom(says("Ready=True"), { suspend: true }), "suspended"],
    "in the phase PartiallyFailed": [
      custom({ phase: "PartiallyFailed" }),
      "failing",
      "Its phase is PartiallyFailed.",
    ],
    "in the phase FailedValidation": [custom({ phase: "FailedValidation" }), "failing"],
    'in the phase "Not Ready"': [custom({ phase: "Not Ready" }), "waiting"],
    "in the phase CREATE_IN_PROGRESS": [custom({ phase: "CREATE_IN_PROGRESS" }), "waiting"],
    "whose summary is empty": [custom({ phase: "Running", ...says("Ready=", "Deployed=True") }), "unknown"],
    "whose summary is a word": [custom(says("Ready=Degraded", "Deployed=True")), "failing"],
    "that is ready for a bad reason": [custom(says("Ready=True PartiallyDegraded")), "failing"],
    "that is ready while it is updated": [custom(says("Ready=True Updating")), "waiting"],
    "that is only synced": [custom(says("Synced=True")), "unknown"],
    "whose health is unknown beside a good phase": [
      custom({ phase: "Running", health: "Unknown" }),
      "unknown",
    ],
    "that is ready with a failed member": [
      custom({ ...says("Ready=True"), db: { phase: "Failed" } }),
      "failing",
    ],
    "that is running with one failed task in a list": [
      custom({ state: "Running", tasks: [{ state: "Running" }, { state: "Failed" }] }),
      "failing",
    ],
    "that is running with an error": [custom({ phase: "Running", errorMessage: "no disk" }), "failing"],
    "that is running with none ready": [custom({ phase: "Running", tasksReady: "0/1" }), "waiting"],
    "that is running with some unavailable": [
      custom({ phase: "Running", unavailableReplicas: 1 }),
      "waiting",
    ],
    "that completed and did not pass": [custom({ state: "Completed", pass: false }), "failing"],
    "that succeeded after a failed step": [
      custom({ phase: "Succeeded", steps: [{ phase: "Failed" }] }),
      "done",
    ],
    "in the phase Completed": [custom({ phase: "Completed" }), "done"],
    "in the phase CompletedWithoutErrors": [custom({ phase: "CompletedWithoutErrors" }), "done"],
    "whose one good step says that it is under way": [
      custom(says("Running=True Running Creating the volume")),
      "waiting",
    ],
    "whose progress is unknown": [custom(says("Available=True", "Progressing=Unknown")), "unknown"],
    "with a member whose health is unknown": [
      custom({ ...says("Ready=True"), zones: [{ health: "Unknown" }] }),
      "unknown",
    ],
    "with a member that was not applied": [
      custom({ ...says("Ready=True"), zones: [{ applied: false }] }),
      "waiting",
    ],
    "whose state is a sentence that starts with bad news": [
      custom({ state: "Error, the key was lost on its way here" }),
      "failing",
    ],
    "whose state is a sentence that only mentions an error": [
      custom({ state: "The job that counts each error is up" }),
      "unknown",
    ],
    "that describes an error": [custom({ state: "Odd", errorDescription: "no room" }), "failing", /no room/],
    "of a kind that runs to an end, while it runs": [
      of("example.com/v1", "TestRun")({ phase: "Running" }),
      "waiting",
    ],
  }));

describe("as a real kubelet or controller wrote it,", () => {
  const objects = loadObjects();
  check({
    "a pod on a lost node": [objects["pod-node-lost"], "failing", /node guest/],
    "a pod that is being deleted from a lost node": [
      objects["pod-node-lost-terminating"],
      "failing",
      /node guest/,
    ],
    "a DaemonSet whose only node is lost": [objects["daemonset-node-lost"], "waiting"],
    "a pod whose sidecar has exited with 143": [objects["pod-sidecar-stopping"], "done"],
    "a pod that has completed in the phase Running": [objects["pod-completed-phase-running"], "done"],
  });

  test("a pod that keeps restarting is failing also when the kubelet has lost its last exit", (t) => {
    const pod = structuredClone(objects["pod-liveness-restarts"]);
    const [container] = pod.status.containerStatuses;
    container.lastState = {};
    const stateAfter = (ms) => {
      t.mock.method(Date, "now", () => Date.parse(container.state.running.startedAt) + ms);
      return health(pod);
    };
    assert.match(stateAfter(30_000).reason, /^Container \w+ keeps restarting, \d+ times so far\.$/);
    assert.deepEqual([stateAfter(30_000).state, stateAfter(1_300_000).state], ["failing", "ok"]);
    pod.status.startTime = "2020-01-01T00:00:00Z";
    assert.equal(stateAfter(30_000).state, "ok", "a few restarts in years");
  });

  test("a pod that its probe kills is failing between two kills", (t) => {
    const pod = objects["pod-liveness-restarts"];
    const startedAt = Date.parse(pod.status.containerStatuses[0].state.running.startedAt);
    t.mock.method(Date, "now", () => startedAt + 60_000);
    assert.equal(health(pod).state, "failing");
  });
});

test("a long message is cut to one short line", () => {
  const { reason } = health(pod({ phase: "Failed", reason: "Evicted", message: "no room\n".repeat(1e5) }));
  assert.match(reason, /^It failed \(Evicted\): no room no room.{300,400}…$/);
});

test("no shape of object makes health, podStatus or requests throw", () => {
  const random = createRandom(14);
  const ODD = [null, undefined, 7, -1, "", "constructor", true, [], [null], [[]], {}, { toString: 1 }];
  const damage = (value) => {
    if (random.chance(0.12)) return random.pick(ODD);
    if (Array.isArray(value)) return value.map(damage);
    if (typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, damage(member)]));
  };
  const container = { name: "app", restartPolicy: "Always", resources: { requests: { cpu: "1" } } };
  const report = {
    ...container,
    state: { waiting: { reason: "CrashLoopBackOff" } },
    lastState: { terminated: { exitCode: 1 } },
  };
  const status = {
    phase: "Running",
    ...replicas(3, 2, 1),
    ...says("Ready=False A b", "Failed=True"),
    parents: [says("Accepted=False")],
    containerStatuses: [report],
    initContainerStatuses: [report],
  };
  const spec = {
    ...THREE,
    containers: [container],
    initContainers: [container],
    overhead: { memory: "1Mi" },
  };
  const kinds = [
    pod,
    node,
    service,
    claim,
    deployment,
    statefulSet,
    daemonSet,
    job,
    cronJob,
    autoscaler,
    budget,
    custom,
  ];
  for (let round = 0; round < 5000; round++) {
    const object = damage(random.pick(kinds)(status, spec, { generation: 2, annotations: {} }));
    assert.match(health(object).reason, /^[A-Z\d-].*\.$/);
    assert.equal(typeof podStatus(object), "string");
    assert.ok(Object.values(requests(object)).every(Number.isFinite));
  }
});

describe("requests during a resize", () => {
  const sized = (...cpus) =>
    cpus.map((cpu, index) => ({ name: `c${index}`, resources: { requests: { cpu } } }));
  const cpuOf = (spec, status) => requests({ spec, status }).cpu;

  test("do not count twice what moves between containers", () => {
    assert.equal(cpuOf({ containers: sized("1", "3") }, { containerStatuses: sized("3", "1") }), 4);
  });

  test("count what is allocated to a container that reports nothing in force", () => {
    const containerStatuses = [{ name: "c0", allocatedResources: { cpu: "2" } }];
    assert.equal(cpuOf({ containers: sized("1") }, { containerStatuses }), 2);
  });

  test("follow a resize of the pod as a whole, and count its overhead once", () => {
    const spec = (cpu) => ({
      containers: sized("1"),
      resources: { requests: { cpu } },
      overhead: { cpu: "1" },
    });
    const status = { resources: { requests: { cpu: "5" } }, allocatedResources: { cpu: "5" } };
    const infeasible = { ...status, ...says("PodResizePending=True Infeasible") };
    assert.deepEqual(
      [cpuOf(spec("2"), status), cpuOf(spec("8"), status), cpuOf(spec("8"), infeasible)],
      [5, 9, 5],
    );
  });
});
