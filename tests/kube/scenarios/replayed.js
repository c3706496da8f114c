// Scenarios for the real controllers, in which pods get statuses and Events that a real kubelet once wrote.
import { loadObjects } from "../../support/node/recordings.js";
import { clear, ROLLED_OUT, service, withTemplate, workload } from "./stage.js";

const RECORDED = loadObjects();
const running = (more) => ({ containers: [{ name: "c", image: "web:1" }], ...more });
const once = { template: { spec: running({ restartPolicy: "Never" }) } };

/** Gives the running pod a recorded status, whose latest time becomes now, and perhaps a recorded Event. */
async function replay(stage, name, eventName) {
  const { metadata } = await stage.until(
    async () => (await stage.list("Pod")).find(({ status }) => status.phase === "Running") ?? false,
  );
  const { podIP, podIPs, hostIP, hostIPs, qosClass, ...recorded } = RECORDED[name].status;
  const [text, TIME] = [JSON.stringify(recorded), /\d{4}-\d\d-\d\dT[\d:]{8}Z/g];
  const shift = Date.now() - Math.max(...text.match(TIME).map(Date.parse));
  const status = JSON.parse(text.replace(TIME, (time) => new Date(Date.parse(time) + shift).toISOString()));
  await stage.patch(`Pod/${metadata.name}`, { status }, "/status");
  if (!eventName) return;
  const involvedObject = { kind: "Pod", namespace: stage.namespace, name: metadata.name, uid: metadata.uid };
  await stage.create("Event/replayed", {
    ...RECORDED[eventName],
    metadata: {},
    involvedObject,
    lastTimestamp: new Date(),
  });
}

/** A Deployment whose pod is replayed, and that a rollout then mends. */
const inDeployment = (title, recordings, expected) => ({
  title,
  subject: "Deployment/web",
  steps: [
    {
      act: (stage) =>
        stage.create("Deployment/web", workload(running())).then(() => replay(stage, ...recordings)),
      listed: ["Deployment/web"],
      ...expected,
    },
    {
      act: (stage) => stage.patch("Deployment/web", withTemplate({ hostname: "mended" })),
      ...ROLLED_OUT,
      pods: ["ok"],
    },
  ],
});

/** A schedule whose last time was so many minutes ago, and whose next is most of an hour away. */
const minutesAgo = (minutes) => `${new Date(Date.now() - minutes * 60_000).getUTCMinutes()} * * * *`;

export const scenarios = {
  evicted: {
    title: "a Service whose evicted pod was replaced",
    subject: "Service/web",
    steps: [
      {
        async act(stage) {
          await stage.create("Deployment/web", workload(running()));
          await stage.create("Service/web", service());
          await replay(stage, "pod-evicted-emptydir");
        },
        truth: (stage) => Promise.all([stage.expectEndpoints(1), ROLLED_OUT.truth(stage)]),
        ...clear(),
        own: "unknown",
        pods: ["failing", "ok"],
      },
    ],
  },
  liveness: inDeployment(
    "a container that its liveness probe kills, between two kills",
    ["pod-liveness-restarts", "event-liveness"],
    {
      own: "ok",
      pods: ["failing"],
      worst: /^failing Pod\/web-.*keeps restarting.*Liveness probe failed/,
    },
  ),
  "missing-volume": inDeployment(
    "a pod whose ConfigMap volume is missing",
    ["pod-configmap-volume", "event-failed-mount"],
    {
      truth: (stage) => stage.expectRollout("Deployment/web", /0 of 1 updated replicas are available/),
      own: "waiting",
      worst: /^waiting Pod\/web-.*configmap "nope" not found/,
    },
  ),
  "second-try": {
    title: "a Job whose second try runs, and then stops its sidecar",
    subject: "Job/j",
    steps: [
      {
        act: (stage) => stage.create("Job/j", { spec: once }).then(() => replay(stage, "pod-job-failed")),
        own: "waiting",
        pods: ["failing", "ok"],
        worst: /^waiting Job\/j: .*1 active, 0 succeeded and 1 failed/,
        listed: [],
      },
      {
        act: (stage) => replay(stage, "pod-sidecar-stopping"),
        ...clear("waiting"),
        pods: ["done", "failing"],
      },
      { act: (stage) => replay(stage, "pod-sidecar-done"), ...clear("done") },
    ],
  },
  "cron-job": {
    title: "a CronJob whose run fails, while the next is active, and after that has succeeded",
    subject: "CronJob/c",
    steps: [
      {
        async act(stage) {
          const jobTemplate = { spec: { backoffLimit: 0, ...once } };
          await stage.create("CronJob/c", {
            spec: { schedule: minutesAgo(20), timeZone: "UTC", jobTemplate },
          });
          // It has then missed a run, and makes up for it at once.
          await stage.patch(
            "CronJob/c",
            { status: { lastScheduleTime: new Date(Date.now() - 30 * 60_000) } },
            "/status",
          );
          await replay(stage, "pod-job-failed");
        },
        truth: (stage) => stage.expectEvent(/BackoffLimitExceeded/),
        own: "failing",
        worst: /^failing Pod\/c-.*cannot reach db/,
        listed: ["CronJob/c"],
      },
      {
        act: (stage) =>
          stage
            .patch("CronJob/c", { spec: { schedule: minutesAgo(10) } })
            .then(() => stage.nudge("CronJob/c")),
        own: "unknown",
        pods: ["failing", "ok"],
        worst: /^failing Pod\/c-.*cannot reach db/,
        listed: ["CronJob/c"],
      },
      { act: (stage) => replay(stage, "pod-sidecar-done"), ...clear(), pods: ["done", "failing"] },
    ],
  },
};
