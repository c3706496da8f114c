// What the real controller manager, scheduler and admission do, as a watch sees it.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { connect } from "kubetide";
import { health } from "kubetide/kube";
import { startControlPlane } from "../support/control-plane.js";
import { startControllers } from "../support/controllers.js";
import { eventually } from "../support/eventually.js";

let plane;
let controllers;
let cluster;

before(async () => {
  plane = await startControlPlane();
  controllers = await startControllers(plane, { nodes: ["steady", "shaky"], nodeLostAfterSeconds: 10 });
  cluster = connect({ url: plane.url });
});

after(async () => {
  cluster?.close();
  await controllers?.stop();
  await plane?.stop();
});

const soon = (check) => eventually(check, { timeoutMs: 120_000 });
const conditionOf = (object, type) => object.status.conditions.find((condition) => condition.type === type);

/** A namespace, with watches that are live before anything is in it. */
async function createNamespace(name, labels) {
  await plane.request("POST", "/api/v1/namespaces", { metadata: { name, labels } });
  const watches = ["pods", "deployments", "events"].map((kind) => cluster.watch(kind, { namespace: name }));
  await Promise.all(watches.map(({ ready }) => ready));
  const [pods, deployments, events] = watches;
  const path = `/apis/apps/v1/namespaces/${name}/deployments`;
  return {
    pods,
    deploy(replicas, { container, ...spec } = {}) {
      const labels = { app: "web" };
      const containers = [{ name: "web", image: "web:1", ...container }];
      const template = { metadata: { labels }, spec: { containers, ...spec } };
      return plane.request("POST", path, {
        metadata: { name: "web" },
        spec: { replicas, selector: { matchLabels: labels }, template },
      });
    },
    expectHealth: (state, reason) =>
      soon(() => {
        const verdict = health(deployments.get("web"));
        assert.match(verdict.reason, reason);
        assert.equal(verdict.state, state);
      }),
    expectEvent: (reason, message) =>
      soon(() => events.list().some((event) => event.reason === reason && message.test(event.message))),
  };
}

describe("with real controllers", { concurrency: true }, () => {
  test("a silent node is marked as lost, and its pod is evicted and replaced on another", async () => {
    const { pods, deploy, expectHealth, expectEvent } = await createNamespace("lost");
    const nodes = cluster.watch("nodes");
    const matchFields = [{ key: "metadata.name", operator: "In", values: ["shaky"] }];
    await deploy(1, {
      affinity: {
        nodeAffinity: {
          preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference: { matchFields } }],
        },
      },
      tolerations: [
        {
          key: "node.kubernetes.io/unreachable",
          operator: "Exists",
          effect: "NoExecute",
          tolerationSeconds: 2,
        },
      ],
    });
    await expectHealth("ok", /1 of 1/);
    const [{ metadata, spec }] = pods.list();
    assert.equal(spec.nodeName, "shaky");

    await controllers.nodes.shaky.pause();
    await soon(() => assert.match(health(nodes.get("shaky")).reason, /Kubelet stopped posting node status/));
    assert.equal(health(nodes.get("shaky")).state, "failing");
    await expectEvent("NodeNotReady", /Node is not ready/);
    await soon(() => {
      const pod = pods.get(metadata.name);
      const conditions = ["Ready", "ContainersReady"].map((type) => conditionOf(pod, type).status);
      assert.deepEqual([pod.status.phase, ...conditions], ["Running", "False", "True"]);
      assert.equal(conditionOf(pod, "DisruptionTarget").reason, "DeletionByTaintManager");
    });
    await soon(() => pods.list().some((pod) => pod.spec.nodeName === "steady" && health(pod).state === "ok"));

    await controllers.nodes.shaky.resume();
    await soon(() =>
      assert.deepEqual([health(nodes.get("shaky")).state, pods.get(metadata.name)], ["ok", undefined]),
    );
    await expectHealth("ok", /1 of 1/);
  });

  test("a pod that fits no node says so, in the scheduler's words", async () => {
    const { pods, deploy, expectEvent } = await createNamespace("large");
    await deploy(1, { container: { resources: { requests: { cpu: "100" } } } });
    await expectEvent("FailedScheduling", /Insufficient cpu/);
    await soon(() => assert.match(health(pods.list()[0]).reason, /Insufficient cpu/));
  });

  test("a quota holds a Deployment back until it is raised", async () => {
    const { pods, deploy, expectHealth, expectEvent } = await createNamespace("quota");
    const path = "/api/v1/namespaces/quota/resourcequotas";
    const quotas = cluster.watch("quota", { namespace: "quota" });
    await plane.request("POST", path, { metadata: { name: "few" }, spec: { hard: { pods: "1" } } });
    // The server enforces a quota only once the controller has counted.
    await soon(() => assert.deepEqual(quotas.get("few").status.used, { pods: "0" }));
    await deploy(2, { nodeName: "steady" });
    await expectEvent("FailedCreate", /exceeded quota: few/);
    await expectHealth("failing", /exceeded quota: few/);
    await soon(() => assert.deepEqual([pods.size, quotas.get("few").status.used], [1, { pods: "1" }]));

    await plane.request("PATCH", `${path}/few`, { spec: { hard: { pods: "2" } } });
    await expectHealth("ok", /2 of 2/);
  });

  test("PodSecurity refuses a Deployment's pods until the namespace allows them", async () => {
    const level = (name) => ({ "pod-security.kubernetes.io/enforce": name });
    const { pods, deploy, expectHealth, expectEvent } = await createNamespace("strict", level("restricted"));
    await deploy(1, { nodeName: "steady" });
    await expectEvent("FailedCreate", /violates PodSecurity "restricted:latest"/);
    await expectHealth("failing", /violates PodSecurity/);
    assert.equal(pods.size, 0);

    await plane.request("PATCH", "/api/v1/namespaces/strict", { metadata: { labels: level("baseline") } });
    await expectHealth("ok", /1 of 1/);
  });

  test("the pods of a deleted namespace leave a watch, which stays live", async () => {
    const { pods, deploy, expectHealth } = await createNamespace("doomed");
    await deploy(2, { nodeName: "steady" });
    await expectHealth("ok", /2 of 2/);
    await plane.request("DELETE", "/api/v1/namespaces/doomed");
    await soon(() => assert.deepEqual([pods.size, pods.status.state], [0, "live"]));
  });
});
