// Scenarios that need a real kubelet. See stage.js.
import assert from "node:assert/strict";
import { lostNode } from "./lost-node.js";
import { clear, ROLLED_OUT, service, withTemplate, workload } from "./stage.js";

const SERVE = "sleep 9999";
/** A script waits for the test with this. */
const AWAIT_GO = "until [ -e /state/go ]; do sleep 1; done";

/** A pod's `spec`, with a folder at /state that outlives the pod. */
function running(stage, script, { volumes = [], mounts = [], container, ...spec } = {}) {
  return stage.node.podSpec(script, {
    nodeName: undefined,
    volumes: [
      { name: "state", hostPath: { path: `/tmp/${stage.namespace}`, type: "DirectoryOrCreate" } },
      ...volumes,
    ],
    container: { volumeMounts: [{ name: "state", mountPath: "/state" }, ...mounts], ...container },
    ...spec,
  });
}
const go = (stage) => stage.node.exec(`touch /tmp/${stage.namespace}/go`);
const once = (stage, script) => ({ template: { spec: running(stage, script, { restartPolicy: "Never" }) } });

/** These run side by side. */
export const scenarios = {
  liveness: {
    title: "a container that its liveness probe kills again and again, between two kills",
    subject: "Deployment/web",
    steps: [
      {
        act(stage) {
          const livenessProbe = {
            exec: { command: ["false"] },
            initialDelaySeconds: 15,
            periodSeconds: 5,
            timeoutSeconds: 30,
            failureThreshold: 1,
          };
          return stage.create(
            "Deployment/web",
            workload(running(stage, SERVE, { container: { livenessProbe } })),
          );
        },
        truth: (stage) => stage.expectEvent(/Killing.*failed liveness probe/),
        own: "ok",
        pods: ["failing"],
        worst: /^failing Pod\/web-.*keeps restarting.*Liveness probe failed/,
        listed: ["Deployment/web"],
      },
      { act: (stage) => stage.patch("Deployment/web", withTemplate(running(stage, SERVE))), ...ROLLED_OUT },
    ],
  },
  "missing-volume": {
    title: "a pod whose ConfigMap volume is missing",
    subject: "Deployment/web",
    steps: [
      {
        act(stage) {
          const config = {
            volumes: [{ name: "v", configMap: { name: "config" } }],
            mounts: [{ name: "v", mountPath: "/v" }],
          };
          return stage.create("Deployment/web", workload(running(stage, SERVE, config)));
        },
        truth: (stage) => stage.expectEvent(/FailedMount/),
        own: "waiting",
        worst: /^waiting Pod\/web-.*configmap "config" not found/,
        listed: ["Deployment/web"],
      },
      { act: (stage) => stage.create("ConfigMap/config"), ...ROLLED_OUT },
    ],
  },
  crashing: {
    title: "a Service whose only pod crashes, and then runs again",
    subject: "Service/web",
    steps: [
      {
        async act(stage) {
          await stage.create(
            "Deployment/web",
            workload(running(stage, `[ -e /state/go ] || exit 3; ${SERVE}`)),
          );
          await stage.create("Service/web", service());
        },
        truth: (stage) => stage.expectEndpoints(0),
        own: "unknown",
        worst: /^failing Pod\/web-.*exited with code 3/,
        listed: ["Deployment/web", "Service/web"],
      },
      { act: go, truth: (stage) => stage.expectEndpoints(1), ...clear(), own: "unknown", pods: ["ok"] },
    ],
  },
  evicted: {
    title: "an evicted pod that was replaced",
    subject: "Service/web",
    steps: [
      {
        async act(stage) {
          const script = `mkdir /state/filled && head -c 3000000 /dev/zero >/v/big; ${SERVE}`;
          const small = {
            volumes: [{ name: "v", emptyDir: { sizeLimit: "1Mi" } }],
            mounts: [{ name: "v", mountPath: "/v" }],
          };
          await stage.create("Deployment/web", workload(running(stage, script, small)));
          await stage.create("Service/web", service());
        },
        async truth(stage) {
          await Promise.all([stage.expectEvent(/Evicted/), stage.expectEndpoints(1)]);
          await stage.expectRollout("Deployment/web", /successfully rolled out/);
        },
        ...clear(),
        own: "unknown",
        pods: ["failing", "ok"],
      },
    ],
  },
  "second-container": {
    title: "a failed pod whose first container exited with 0",
    subject: "Pod/p",
    steps: [
      {
        act(stage) {
          const spec = running(stage, "exit 0", { restartPolicy: "Never" });
          spec.containers.push({ ...spec.containers[0], name: "other", command: ["false"] });
          return stage.create("Pod/p", { spec });
        },
        truth: async (stage) => assert.equal((await stage.get("Pod/p")).status.phase, "Failed"),
        own: "failing",
        worst: /^failing Pod\/p: Container other exited with code 1/,
        listed: ["Pod/p"],
      },
      {
        async act(stage) {
          await stage.remove("Pod/p");
          await stage.create("Pod/p", { spec: running(stage, "exit 0", { restartPolicy: "Never" }) });
        },
        ...clear("done"),
      },
    ],
  },
  sidecar: {
    title: "a pod that succeeds, and whose sidecar then exits with 143",
    subject: "Pod/p",
    neverFails: true,
    steps: [
      {
        act(stage) {
          const spec = running(stage, "sleep 3", {
            restartPolicy: "Never",
            terminationGracePeriodSeconds: 30,
          });
          const command = ["sh", "-c", "trap 'exit 143' TERM; sleep 9999 & wait"];
          spec.initContainers = [{ ...spec.containers[0], name: "side", restartPolicy: "Always", command }];
          return stage.create("Pod/p", { spec });
        },
        async truth(stage) {
          const { phase, initContainerStatuses } = (await stage.get("Pod/p")).status;
          assert.deepEqual([phase, initContainerStatuses[0].state.terminated.exitCode], ["Succeeded", 143]);
        },
        ...clear("done"),
      },
    ],
  },
  "second-try": {
    title: "a Job whose second try runs",
    subject: "Job/j",
    steps: [
      {
        act: (stage) =>
          stage.create("Job/j", { spec: once(stage, `mkdir /state/tried && exit 1; ${AWAIT_GO}`) }),
        own: "waiting",
        pods: ["failing", "ok"],
        worst: /^waiting Job\/j: .*1 active, 0 succeeded and 1 failed/,
        listed: [],
      },
      { act: go, ...clear("done") },
    ],
  },
  "cron-job": {
    title: "a CronJob whose run failed, while the next is active, and after that has succeeded",
    subject: "CronJob/c",
    steps: [
      {
        act(stage) {
          const jobTemplate = {
            spec: { backoffLimit: 0, ...once(stage, `mkdir /state/tried && exit 1; ${AWAIT_GO}`) },
          };
          return stage.create("CronJob/c", {
            spec: { schedule: "* * * * *", concurrencyPolicy: "Forbid", jobTemplate },
          });
        },
        truth: (stage) => stage.expectEvent(/BackoffLimitExceeded/),
        own: "unknown",
        pods: ["failing", "ok"],
        worst: /^failing Pod\/c-.*exited with code 1/,
        listed: ["CronJob/c"],
      },
      {
        act: (stage) => stage.patch("CronJob/c", { spec: { schedule: "0 0 29 2 *" } }).then(() => go(stage)),
        ...clear(),
        pods: ["done", "failing"],
      },
    ],
  },
};

/** These need the node to themselves. */
export const nodeScenarios = { "lost-node": lostNode("guest", (stage) => running(stage, SERVE)) };
