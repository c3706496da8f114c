import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { connect } from "kubetide";
import { eventually } from "../support/eventually.js";
import { importSource } from "../support/source.js";

const { startDemo } = await importSource("server/demo/index.ts");

async function demoFor(t, options) {
  const demo = await startDemo(options);
  const server = createServer(demo.handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const cluster = connect({ url });
  t.after(() => {
    cluster.close();
    demo.close();
    server.close().closeAllConnections();
  });
  async function watch(resource, watchOptions) {
    const started = cluster.watch(resource, watchOptions);
    await started.ready;
    return started;
  }
  return { watch, request: (path, init) => fetch(url + path, init) };
}

const conditionOf = (object, type) => object.status.conditions.find((one) => one.type === type);
const pathOf = ({ metadata }) => `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
const ownedBy = (owner) => (object) => object.metadata.ownerReferences[0].uid === owner.metadata.uid;

test("the demo has trouble to show, Events that explain it, a CRD, and pods that change", async (t) => {
  const { watch } = await demoFor(t);
  const pods = await watch("pods", { as: "table" });
  const showing = (word) =>
    pods.entries().find(({ cells, name }) => cells[2] === word && !name.startsWith("web")) ?? null;
  for (const [word, reason] of Object.entries({ CrashLoopBackOff: "BackOff", Pending: "FailedScheduling" })) {
    await eventually(async () => {
      const events = await watch("events", { fieldSelector: `involvedObject.uid=${showing(word).uid}` });
      return events.list().some((event) => event.reason === reason);
    });
  }
  const backups = await watch("bk", { as: "table" });
  assert.deepEqual([backups.columns[1].name, backups.size > 3], ["Status", true]);
  assert.ok((await watch("namespaces")).size > 3 && (await watch("nodes")).size > 3);
  const modified = await new Promise((resolve) => pods.on("modified", resolve));
  assert.equal(modified.object.metadata.ownerReferences[0].kind, "ReplicaSet");
});

test("a rollout has failed: the old pods serve, and the new ones' logs say why they crash", async (t) => {
  const { watch, request } = await demoFor(t);
  const [deployments, sets, pods] = await Promise.all(["deploy", "rs", "po"].map((kind) => watch(kind)));
  const failed = deployments.list().filter((one) => conditionOf(one, "Progressing").status === "False");
  assert.deepEqual(
    failed.map((one) => [
      one.metadata.name,
      conditionOf(one, "Progressing").reason,
      conditionOf(one, "Available").status,
    ]),
    [["checkout", "ProgressDeadlineExceeded", "True"]],
  );
  const [fresh, old] = sets
    .list()
    .filter(ownedBy(failed[0]))
    .sort((a, b) => a.spec.replicas - b.spec.replicas);
  assert.deepEqual(
    [old.status.readyReplicas, fresh.status.replicas, fresh.status.readyReplicas],
    [3, 2, undefined],
  );
  for (const pod of pods.list().filter(ownedBy(fresh))) {
    for (const query of ["", "previous=true"]) {
      assert.match(
        await (await request(`${pathOf(pod)}/log?${query}`)).text(),
        /FATAL PAYMENT_GATEWAY_URL is not set.*\n$/,
      );
    }
  }
  assert.equal(conditionOf(deployments.get("recommendations", "shop"), "Available").status, "False");
});

test("every started container has a log, every exit has a reason in it, and a running one grows", async (t) => {
  const { watch, request } = await demoFor(t, { pods: 100 });
  const pods = (await watch("pods")).list().filter(({ metadata }) => metadata.labels.app !== "web");
  const read = async (pod, query) =>
    (await request(`${pathOf(pod)}/log?timestamps=true&tailLines=20&${query}`)).text();
  for (const pod of pods) {
    const { containerStatuses = [], initContainerStatuses = [] } = pod.status;
    for (const { name, restartCount } of [...containerStatuses, ...initContainerStatuses]) {
      const lines = (await read(pod, `container=${name}`)).trimEnd().split("\n");
      assert.deepEqual([lines.length > 2, lines], [true, lines.toSorted()]);
      if (restartCount > 0) assert.match(await read(pod, `container=${name}&previous=true`), /FATAL .*\n$/);
    }
  }
  const running = pods.find(({ metadata }) => metadata.labels.app === "cart");
  const reader = (
    await request(`${pathOf(running)}/log?follow=true&tailLines=0&timestamps=true`)
  ).body.getReader();
  const grown = new TextDecoder().decode((await reader.read()).value);
  assert.ok((await read(running, "")).includes(grown), grown);
  await reader.cancel();
});

test("nodes and running pods have metrics, a node is NotReady with a pod on it, and a claim is Pending", async (t) => {
  const { watch, request } = await demoFor(t);
  const metrics = async (path) =>
    (await (await request(`/apis/metrics.k8s.io/v1beta1/${path}`)).json()).items;
  const names = (objects) => objects.map(({ metadata }) => metadata.name);
  const [nodes, pods, claims] = await Promise.all(
    ["nodes", "pods", "pvc"].map(async (kind) => (await watch(kind)).list()),
  );
  assert.deepEqual(names(await metrics("nodes")), names(nodes));
  const shop = await metrics("namespaces/shop/pods");
  const serving = pods.filter(
    (pod) => pod.metadata.namespace === "shop" && pod.status.containerStatuses[0].state.running,
  );
  assert.deepEqual(names(shop), names(serving));
  assert.match(Object.values(shop[0].containers[0].usage).join(), /^\d+n,\d+Ki$/);

  const down = names(nodes.filter((node) => conditionOf(node, "Ready").status !== "True"));
  const stranded = pods.filter(({ spec }) => down.includes(spec.nodeName));
  assert.deepEqual([down.length, stranded.map((pod) => conditionOf(pod, "Ready").status)], [1, ["False"]]);
  assert.deepEqual(
    claims.map(({ status }) => status.phase),
    ["Pending", "Bound"],
  );
});

test("scaling changes the pods and their metrics, in one of two demos only", async (t) => {
  const [first, second] = await Promise.all([demoFor(t), demoFor(t)]);
  const options = { namespace: "shop", labelSelector: { app: "cart" } };
  const [pods, others, deployments] = await Promise.all([
    first.watch("pods", options),
    second.watch("pods", options),
    first.watch("deploy", options),
  ]);
  const sampled = async () =>
    (await (await first.request("/apis/metrics.k8s.io/v1beta1/pods?labelSelector=app=cart")).json()).items
      .length;
  const headers = { "content-type": "application/merge-patch+json" };
  for (const replicas of [6, 1]) {
    const body = JSON.stringify({ spec: { replicas } });
    await first.request("/apis/apps/v1/namespaces/shop/deployments/cart/scale", {
      method: "PATCH",
      headers,
      body,
    });
    await eventually(async () =>
      assert.deepEqual(
        [deployments.list()[0].status.readyReplicas, pods.size, await sampled()],
        [replicas, replicas, replicas],
      ),
    );
  }
  assert.ok(others.size >= 4);
});

for (const pods of [0, 2, 1000]) {
  test(`a demo of ${pods} pods has that many replicas, and the pods for them`, async (t) => {
    const { watch } = await demoFor(t, { pods });
    const deployments = (await watch("deployments")).list();
    assert.equal(
      deployments.reduce((sum, { spec }) => sum + spec.replicas, 0),
      pods,
    );
    assert.ok((await watch("pods")).size >= pods);
  });
}

test("a demo of an impossible size is refused", async () => {
  for (const pods of [-1, 0.5, 1e9]) await assert.rejects(startDemo({ pods }), /whole number of pods, up to/);
});
