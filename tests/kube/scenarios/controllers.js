// Scenarios for the real controllers and scheduler, beside a stand-in node. See stage.js.
import assert from "node:assert/strict";
import { WIDGET_CRD } from "../../testing/setup.js";
import { FLEET_CRD } from "../objects.js";
import { clear, service, withTemplate, workload } from "./stage.js";

const running = (image = "web:1", more) => ({
  containers: [{ name: "app", image, ports: [{ name: "http", containerPort: 80 }] }],
  ...more,
});
const job = { spec: { template: { spec: running("web:1", { restartPolicy: "Never" }) } } };
const noPods = (stage) =>
  stage
    .create("ResourceQuota/none", { spec: { hard: { pods: "0" } } })
    .then(() => stage.until(async () => Boolean((await stage.get("ResourceQuota/none")).status.used)));
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
});
const DONE = /successfully rolled out|roll out complete/;
const AT_WORK = { own: "waiting", worst: /^waiting Job\/j: .*1 active/, listed: [], pods: ["ok"] };
const SERVED = {
  own: "unknown",
  worst: /^ok Service/,
  listed: [],
  truth: (stage) => stage.expectEndpoints(1),
};
const unserved = (worst, listed = ["Service/web"]) => ({
  own: "unknown",
  worst,
  listed,
  truth: (stage) => stage.expectEndpoints(0),
});

export const scenarios = {
  "min-ready": {
    title: "a Deployment whose pods are ready, and not yet available",
    subject: "Deployment/web",
    steps: [
      {
        act: (stage) =>
          stage.create("Deployment/web", workload(running(), { replicas: 3, minReadySeconds: 500 })),
        truth: (stage) => stage.expectRollout("Deployment/web", /0 of 3 updated replicas are available/),
        own: "waiting",
        pods: ["ok", "ok", "ok"],
        worst: /^waiting .*: 0 of 3 replicas are available, as 3 must first stay ready for minReadySeconds/,
        listed: ["Deployment/web"],
      },
      {
        act: (stage) => stage.patch("Deployment/web", { spec: { minReadySeconds: 0 } }),
        truth: (stage) => stage.expectRollout("Deployment/web", DONE),
        ...clear(),
      },
    ],
  },
  rollback: {
    title: "a StatefulSet that is rolled back midway",
    subject: "StatefulSet/db",
    steps: [
      { act: (stage) => stage.create("StatefulSet/db", workload(running(), { replicas: 3 })), ...clear() },
      {
        async act(stage) {
          const partition = (partition) => ({ updateStrategy: { rollingUpdate: { partition } } });
          await stage.patch("StatefulSet/db", {
            spec: { ...withTemplate(running("web:2")).spec, ...partition(1) },
          });
          await stage.until(async () => {
            const { status } = await stage.get("StatefulSet/db");
            assert.deepEqual(
              [status.observedGeneration, status.updatedReplicas, status.availableReplicas],
              [2, 2, 3],
            );
          });
          // Admission refuses to delete its pods, which holds the rollback at its start.
          await holdPods(stage);
          await stage.patch("StatefulSet/db", { spec: { ...withTemplate(running()).spec, ...partition(0) } });
        },
        truth: (stage) => stage.expectRollout("StatefulSet/db", /1 out of 3 new pods have been updated/),
        own: "waiting",
        worst: /^waiting StatefulSet\/db: 1 of 3 replicas are updated/,
        listed: ["StatefulSet/db"],
      },
      {
        async act(stage) {
          await stage.plane.request("DELETE", `${ADMISSION}/validatingadmissionpolicybindings/hold`);
          await stage.until(() => mayDelete(stage));
          await stage.nudge("StatefulSet/db");
        },
        truth: (stage) => stage.expectRollout("StatefulSet/db", DONE),
        ...clear(),
      },
    ],
  },
  service: {
    title: "a Service with a mistyped selector, an unknown targetPort, and only failing pods",
    subject: "Service/web",
    steps: [
      {
        async act(stage) {
          await stage.create("Deployment/web", workload(running(), { strategy: { type: "Recreate" } }));
          await stage.create("Service/web", service({ selector: { app: "wbe" } }));
        },
        ...unserved(/^failing Service\/web: .*no pod matches its selector app=wbe/),
      },
      { act: (stage) => stage.patch("Service/web", service()), ...SERVED },
      {
        act: (stage) => stage.patch("Service/web", service({ ports: [{ port: 80, targetPort: "htpp" }] })),
        ...unserved(/^failing Service\/web: .*port named htpp/),
      },
      {
        act: (stage) => stage.patch("Service/web", service({ ports: [{ port: 80, targetPort: "http" }] })),
        ...SERVED,
      },
      {
        act: (stage) => stage.patch("Deployment/web", withTemplate(running("web:missing"))),
        ...unserved(/^failing Pod\/web-.*ImagePullBackOff/, ["Deployment/web", "Service/web"]),
      },
      { act: (stage) => stage.patch("Deployment/web", withTemplate(running())), ...SERVED },
    ],
  },
  "job-quota": {
    title: "a Job that quota refuses",
    subject: "Job/j",
    prepare: noPods,
    steps: [
      {
        act: (stage) => stage.create("Job/j", job),
        truth: (stage) => stage.expectEvent(/FailedCreate.*exceeded quota/),
        own: "waiting",
        worst: /^waiting Job\/j: .*exceeded quota/,
        listed: ["Job/j"],
      },
      { act: (stage) => stage.remove("ResourceQuota/none").then(() => stage.nudge("Job/j")), ...AT_WORK },
    ],
  },
  "pod-security": {
    title: "a CronJob whose runs never start, because PodSecurity refuses their pods",
    subject: "CronJob/c",
    prepare: (stage) => enforce(stage, "restricted"),
    steps: [
      {
        async act(stage) {
          await stage.create("CronJob/c", {
            spec: { schedule: "* * * * *", concurrencyPolicy: "Forbid", jobTemplate: job },
          });
          // It has then missed a run, and makes up for it at once.
          await stage.patch(
            "CronJob/c",
            { status: { lastScheduleTime: new Date(Date.now() - 120_000) } },
            "/status",
          );
        },
        truth: (stage) => stage.expectEvent(/FailedCreate.*violates PodSecurity/),
        own: "unknown",
        worst: /^waiting Job\/c-.*violates PodSecurity/,
        listed: ["CronJob/c"],
      },
      {
        async act(stage) {
          await enforce(stage, "privileged");
          await stage.nudge(`Job/${(await stage.list("Job"))[0].metadata.name}`);
        },
        ...clear("unknown"),
        pods: ["ok"],
      },
    ],
  },
  "set-quota": {
    title: "a StatefulSet that quota refuses",
    subject: "StatefulSet/db",
    prepare: noPods,
    steps: [
      {
        act: (stage) => stage.create("StatefulSet/db", workload(running())),
        truth: (stage) => stage.expectRollout("StatefulSet/db", /Waiting for/),
        own: "waiting",
        worst: /^waiting StatefulSet\/db: .*exceeded quota/,
        listed: ["StatefulSet/db"],
      },
      {
        act: (stage) => stage.remove("ResourceQuota/none").then(() => stage.nudge("StatefulSet/db")),
        truth: (stage) => stage.expectRollout("StatefulSet/db", DONE),
        ...clear(),
      },
    ],
  },
  "unused-claim": {
    title: "a claim whose class is missing, and then waits for its first pod",
    subject: "PersistentVolumeClaim/data",
    steps: [
      {
        act: (stage) => stage.create("PersistentVolumeClaim/data", { spec: claimOf("late") }),
        truth: (stage) => stage.expectEvent(/ProvisioningFailed.*"late" not found/),
        own: "unknown",
        worst: /^waiting .*class late does not exist/,
        listed: ["PersistentVolumeClaim/data"],
      },
      {
        async act(stage) {
          await stage.create("StorageClass/late", {
            provisioner: "example.com/disk",
            volumeBindingMode: "WaitForFirstConsumer",
          });
          await stage.nudge("PersistentVolumeClaim/data");
        },
        truth: (stage) => stage.expectEvent(/WaitForFirstConsumer/),
        ...clear(),
        own: "unknown",
      },
    ],
  },
  "pod-claim": {
    title: "a pod that waits for a claim",
    subject: "Deployment/web",
    steps: [
      {
        act: (stage) =>
          stage.create(
            "Deployment/web",
            workload(
              running("web:1", { volumes: [{ name: "v", persistentVolumeClaim: { claimName: "data" } }] }),
            ),
          ),
        truth: (stage) => stage.expectEvent(/FailedScheduling.*"data" not found/),
        own: "waiting",
        worst: /^waiting PersistentVolumeClaim\/data: .*does not exist/,
        listed: ["Deployment/web"],
      },
      {
        act: (stage) => stage.create("PersistentVolumeClaim/data", { spec: claimOf("") }),
        own: "waiting",
        worst: /^waiting PersistentVolumeClaim\/data: It is not bound yet/,
        listed: ["Deployment/web", "PersistentVolumeClaim/data"],
      },
      {
        async act(stage) {
          const spec = {
            accessModes: ["ReadWriteOnce"],
            capacity: { storage: "1Gi" },
            hostPath: { path: "/data" },
          };
          await stage.create("PersistentVolume/data", { spec });
          await stage.nudge("PersistentVolumeClaim/data");
        },
        truth: (stage) => stage.expectRollout("Deployment/web", DONE),
        ...clear(),
      },
    ],
  },
  "no-scheduler": {
    title: "a pod that no scheduler takes",
    subject: "Deployment/web",
    steps: [
      {
        act: (stage) =>
          stage.create("Deployment/web", workload(running("web:1", { schedulerName: "absent" }))),
        own: "waiting",
        worst: /^waiting Pod\/web-.*has no node/,
        listed: ["Deployment/web"],
      },
      {
        act: (stage) => stage.patch("Deployment/web", withTemplate({ schedulerName: "default-scheduler" })),
        truth: (stage) => stage.expectRollout("Deployment/web", DONE),
        ...clear(),
      },
    ],
  },
  operator: {
    title: "a cluster-wide custom resource, over another, over a failing pod",
    subject: "Fleet/f",
    kinds: ["fleets", "widgets"],
    async prepare(stage) {
      const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
      for (const definition of [WIDGET_CRD, FLEET_CRD]) {
        const spec = { ...definition.spec, versions: [{ ...definition.spec.versions[0], schema }] };
        await stage.plane.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
          ...definition,
          spec,
        });
      }
      const fleet = await stage.create("Fleet/f", { status: { phase: "Ready" } });
      await stage.create("Widget/w", { metadata: ownedBy(fleet) });
    },
    steps: [
      {
        act: async (stage) =>
          stage.create("Deployment/web", {
            metadata: ownedBy(await stage.get("Widget/w")),
            ...workload(running("web:missing")),
          }),
        own: "ok",
        worst: /^failing Pod\/web-.*ImagePullBackOff/,
        listed: ["Fleet/f"],
      },
      {
        act: (stage) => stage.patch("Deployment/web", withTemplate(running())),
        truth: (stage) => stage.expectRollout("Deployment/web", DONE),
        ...clear(),
      },
    ],
  },
};

const ADMISSION = "/apis/admissionregistration.k8s.io/v1";

const claimOf = (storageClassName) => ({
  storageClassName,
  accessModes: ["ReadWriteOnce"],
  resources: { requests: { storage: "1Gi" } },
});

const enforce = (stage, level) =>
  stage.patch(`Namespace/${stage.namespace}`, {
    metadata: { labels: { "pod-security.kubernetes.io/enforce": level } },
  });

const mayDelete = (stage) =>
  stage.plane.request("DELETE", `${stage.path("Pod/db-0")}?dryRun=All`).then(
    () => true,
    () => false,
  );

async function holdPods(stage) {
  const resourceRules = [
    { apiGroups: [""], apiVersions: ["v1"], operations: ["DELETE"], resources: ["pods"] },
  ];
  const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": stage.namespace } };
  const post = (plural, spec) =>
    stage.plane.request("POST", `${ADMISSION}/${plural}`, { metadata: { name: "hold" }, spec });
  await post("validatingadmissionpolicies", {
    matchConstraints: { resourceRules, namespaceSelector },
    validations: [{ expression: "false" }],
  });
  await post("validatingadmissionpolicybindings", { policyName: "hold", validationActions: ["Deny"] });
  await stage.until(async () => !(await mayDelete(stage)));
}
