import assert from "node:assert/strict";
import { test } from "node:test";
import { serverFor, watched } from "./setup.js";

const WEB = "/apis/apps/v1/namespaces/default/deployments/web";

const deployment = (spec = {}, image = "web:1", labels = { app: "web" }) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: {
    replicas: 4,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: "app", image }] } },
    ...spec,
  },
});

async function clusterFor(t, manifest = deployment()) {
  const server = await serverFor(t, { controllers: true });
  server.apply(manifest);
  const items = async (path) => (await (await server.fetch(path)).json()).items;
  const headers = { "content-type": "application/merge-patch+json" };
  return {
    server,
    pods: () => items("/api/v1/pods"),
    sets: () => items("/apis/apps/v1/replicasets"),
    web: async () => (await server.fetch(WEB)).json(),
    patch: (path, body) => server.fetch(path, { method: "PATCH", headers, body: JSON.stringify(body) }),
  };
}

const reasons = ({ status }) => status.conditions.map(({ reason }) => reason);
const revisionOf = ({ metadata }) => metadata.annotations["deployment.kubernetes.io/revision"];

test("a Deployment gets pods only if controllers are asked for", async (t) => {
  const server = await serverFor(t);
  server.apply(deployment());
  assert.equal((await watched(server)).watch.size, 0);
});

test("a Deployment gets a ReplicaSet and ready pods, linked by owner references", async (t) => {
  const { server, pods, sets, web } = await clusterFor(t);
  const [owner, [set, ...others]] = [await web(), await sets()];
  assert.deepEqual(
    [others, set.metadata.ownerReferences[0].uid, set.status.readyReplicas],
    [[], owner.metadata.uid, 4],
  );
  for (const { metadata } of await pods()) {
    assert.deepEqual(
      [metadata.ownerReferences[0].uid, metadata.labels],
      [set.metadata.uid, set.spec.selector.matchLabels],
    );
  }
  const { watch } = await watched(server, { as: "table" });
  assert.deepEqual(
    watch.entries().map(({ cells }) => cells.slice(1, 3).join(" ")),
    Array(4).fill("1/1 Running"),
  );
  assert.deepEqual(reasons(owner), ["MinimumReplicasAvailable", "NewReplicaSetAvailable"]);
});

test("pods follow the scale subresource", async (t) => {
  const { pods, web, patch } = await clusterFor(t);
  for (const replicas of [7, 2, 0, 3]) {
    await patch(`${WEB}/scale`, { spec: { replicas } });
    const { status, metadata } = await web();
    assert.deepEqual(
      [(await pods()).length, status.readyReplicas ?? 0, status.observedGeneration],
      [replicas, replicas, metadata.generation],
    );
  }
});

for (const [strategy, range] of [
  [undefined, [3, 5]],
  [{ rollingUpdate: { maxSurge: 2, maxUnavailable: 0 } }, [4, 6]],
  [{ rollingUpdate: { maxSurge: 0, maxUnavailable: "50%" } }, [2, 4]],
  [{ type: "Recreate" }, [0, 4]],
]) {
  test(`a new template rolls out with ${range.join(" to ")} pods under ${JSON.stringify(strategy)}`, async (t) => {
    const { server, pods } = await clusterFor(t, deployment({ strategy }));
    const { watch } = await watched(server);
    const counts = [4];
    watch.on(
      "event",
      ({ type, initial }) => initial || counts.push(counts.at(-1) + (type === "ADDED" ? 1 : -1)),
    );
    server.apply(deployment({ strategy }, "web:2"));
    await server.settled();
    assert.deepEqual([Math.min(...counts), Math.max(...counts)], range);
    assert.deepEqual(
      (await pods()).map(({ spec }) => spec.containers[0].image),
      Array(4).fill("web:2"),
    );
  });
}

test("a rollback uses the old ReplicaSet again, history is bounded, and a pause holds a rollout", async (t) => {
  const { server, sets, web } = await clusterFor(t);
  const [first] = await sets();
  const summary = async () => (await sets()).map((set) => `${revisionOf(set)}: ${set.spec.replicas}`).sort();
  for (const image of ["web:2", "web:1"]) server.apply(deployment({}, image));
  assert.deepEqual([await summary(), revisionOf(await web())], [["2: 0", "3: 4"], "3"]);
  assert.equal((await sets()).find((set) => set.spec.replicas).metadata.uid, first.metadata.uid);
  server.apply(deployment({ paused: true, replicas: 5 }, "web:3"));
  assert.deepEqual([await summary(), reasons(await web())[1]], [["2: 0", "3: 5"], "DeploymentPaused"]);
  server.apply(deployment({ revisionHistoryLimit: 1 }, "web:3"));
  assert.deepEqual(await summary(), ["3: 0", "4: 4"]);
});

test("a deleted pod is replaced, an unready one is counted, and deleting the Deployment deletes all", async (t) => {
  const { server, pods, sets, web, patch } = await clusterFor(t);
  const [deleted, ...others] = (await pods()).map(
    ({ metadata }) => `/api/v1/namespaces/default/pods/${metadata.name}`,
  );
  await server.fetch(deleted, { method: "DELETE" });
  assert.deepEqual([(await pods()).length, (await server.fetch(deleted)).status], [4, 404]);
  for (const path of others)
    await patch(`${path}/status`, { status: { conditions: [{ type: "Ready", status: "False" }] } });
  const sick = await web();
  assert.deepEqual(
    [sick.status.readyReplicas, reasons(sick)],
    [1, ["MinimumReplicasUnavailable", "NewReplicaSetAvailable"]],
  );
  server.remove(deployment());
  assert.deepEqual([await pods(), await sets()], [[], []]);
});

test("a Deployment that cannot have pods says why, and recovers", async (t) => {
  const { server, pods, web } = await clusterFor(t, deployment({ template: {} }));
  const failure = async () =>
    (await web()).status.conditions.find(({ type }) => type === "ReplicaFailure")?.message;
  assert.match(await failure(), /containers is required/);
  server.apply(deployment({}, "web:1", { app: "not valid" }));
  assert.match(await failure(), /is not a label/);
  server.apply(deployment({ replicas: 1e9 }));
  assert.match(await failure(), /at most 5000 replicas/);
  server.apply(deployment());
  assert.deepEqual([await failure(), (await pods()).length], [undefined, 4]);
});
