// The scenarios that need a real kubelet. With KUBETIDE_RECORD=1, this rewrites what recorded.test.js plays back.
import { after, before, describe, test } from "node:test";
import { startControlPlane } from "../support/control-plane.js";
import { startControllers } from "../support/controllers.js";
import { startNode } from "../support/node/index.js";
import { nodeScenarios, scenarios } from "./scenarios/kubelet.js";
import { saveSteps } from "./scenarios/recordings.js";
import { actOut } from "./scenarios/stage.js";

let plane;
let node;
let controllers;

before(async () => {
  plane = await startControlPlane();
  // How often the kubelet measures volumes, and so how soon it evicts for one.
  node = await startNode(plane, { kubelet: { volumeStatsAggPeriod: "10s" } });
});

after(async () => {
  await Promise.all([node?.stop(), controllers?.stop()]);
  await plane?.stop();
});

function testEach(scenarios, options) {
  before(async () => {
    await controllers?.stop();
    controllers = await startControllers(plane, { nodes: [], ...options });
  });
  for (const [name, scenario] of Object.entries(scenarios)) {
    test(scenario.title, { timeout: 600_000 }, async (t) => {
      const steps = [];
      const seen = (index, objects) => (steps[index] = { at: Date.now(), objects });
      await actOut(t, name, scenario, { plane, node, seen });
      saveSteps(name, steps);
      await plane.request("DELETE", `/api/v1/namespaces/${name}`);
    });
  }
}

describe("on a real node", { concurrency: true }, () => testEach(scenarios));
describe("on a real node that is lost", () => testEach(nodeScenarios, { nodeLostAfterSeconds: 40 }));
