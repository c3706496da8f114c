// The library against a real kubelet. With KUBETIDE_RECORD=1, this rewrites what recorded.test.js plays back.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { inspect } from "node:util";
import { connect } from "kubetide";
import { health, podStatus } from "kubetide/kube";
import { startControlPlane } from "../support/control-plane.js";
import { startControllers } from "../support/controllers.js";
import { eventually } from "../support/eventually.js";
import { IMAGES, PATIENTLY, startNode } from "../support/node/index.js";
import { recordRequests, saveObject } from "../support/node/recordings.js";
import { followScenario, LOG_MAX_SIZE, nodeScenarios, outcomeOf, podScenarios } from "./log-scenarios.js";

let plane;
let node;

before(async () => {
  plane = await startControlPlane();
  node = await startNode(plane, { kubelet: { containerLogMaxSize: LOG_MAX_SIZE } });
});

after(() => Promise.all([node?.stop(), plane?.stop()]));

const until = (check) => eventually(check, PATIENTLY);

async function actOut(t, name, scenario) {
  const path = `/api/v1/namespaces/default/pods/${name}`;
  const go = await node.runInSteps(name, scenario.script, {
    restartPolicy: scenario.restartPolicy ?? "Never",
  });
  const untilNodeLog = (pattern) =>
    until(async () => assert.match(await plane.request("GET", `${path}/log`), pattern));
  const untilPhase = (phase) =>
    until(async () => assert.equal((await plane.request("GET", path)).status.phase, phase));
  await scenario.prepare?.({ node, name, untilNodeLog, untilPhase });

  const [proxy, recorder] = [await plane.startProxy(), recordRequests()];
  const seen = followScenario(name, scenario, { url: proxy.url, fetch: recorder.fetch });
  t.after(async () => {
    seen.cluster.close();
    await proxy.kill();
    await plane.request("DELETE", path);
  });
  const untilSeen = (check) => until(() => assert.ok(check(seen), inspect([seen.texts(), seen.log.status])));
  const untilText = (text) => untilSeen(({ texts }) => texts().includes(text));
  if (!scenario.beginsUnread) await untilText(scenario.texts[0]);
  await scenario.act({
    ...{ node, proxy, go, untilSeen, untilText, untilNodeLog },
    untilState: (state) => untilSeen(({ log }) => log.status.state === state),
    untilError: (pattern) => untilSeen(({ errors }) => errors.some(({ message }) => pattern.test(message))),
  });
  await until(() => assert.deepEqual(seen.outcome(), outcomeOf(scenario)));
  recorder.save(`log-${name}`);
}

function testEach(scenarios) {
  for (const [name, scenario] of Object.entries(scenarios))
    test(scenario.title, (t) => actOut(t, name, scenario));
}

describe("followLog", { concurrency: true }, () => testEach(podScenarios));
describe("followLog, on a node in trouble", () => testEach(nodeScenarios));

test("a Deployment rolls out behind a Service, and the loss and return of its node reach a watch", async (t) => {
  const controllers = await startControllers(plane, { nodes: [], nodeLostAfterSeconds: 40 });
  const cluster = connect({ url: plane.url });
  t.after(() => controllers.stop().finally(() => cluster.close()));
  const labels = { app: "web" };
  const [pods, slices] = ["pods", "endpointslices"].map((kind) =>
    cluster.watch(kind, { labelSelector: labels }),
  );
  const nodes = cluster.watch("nodes");
  const readyAddresses = () =>
    slices
      .list()
      .flatMap(({ endpoints }) =>
        (endpoints ?? []).filter(({ conditions }) => conditions.ready).flatMap(({ addresses }) => addresses),
      );

  const readinessProbe = { tcpSocket: { port: 80 }, periodSeconds: 5, timeoutSeconds: 30 };
  const spec = node.podSpec("httpd -f", {
    nodeName: undefined,
    container: { image: IMAGES[1], readinessProbe },
  });
  await plane.request("POST", "/api/v1/namespaces/default/services", {
    metadata: { name: "web", labels },
    spec: { selector: labels, ports: [{ port: 80 }] },
  });
  await plane.request("POST", "/apis/apps/v1/namespaces/default/deployments", {
    metadata: { name: "web" },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
  const isServing = () => {
    const [pod] = pods.list();
    assert.deepEqual(
      [podStatus(pod), health(pod).state, health(nodes.get(node.name)).state],
      ["Running", "ok", "ok"],
    );
    assert.deepEqual(readyAddresses(), [pod.status.podIP]);
  };
  await until(isServing);
  saveObject("pod-ready", pods.list()[0]);
  saveObject("node-ready", nodes.get(node.name));

  node.pause();
  await until(() =>
    assert.deepEqual([health(nodes.get(node.name)).state, readyAddresses()], ["failing", []]),
  );
  saveObject("node-lost", nodes.get(node.name));
  await node.resume();
  await until(isServing);
});
