// Breaks things and mends them, and checks that `health`, the tree, `problems` and the widget's rows agree.
import { after, before, describe, test } from "node:test";
import { startControlPlane } from "../support/control-plane.js";
import { startControllers } from "../support/controllers.js";
import { scenarios } from "./scenarios/controllers.js";
import { lostNode } from "./scenarios/lost-node.js";
import { scenarios as replayed } from "./scenarios/replayed.js";
import { actOut } from "./scenarios/stage.js";

let plane;
let controllers;

before(async () => {
  plane = await startControlPlane();
  controllers = await startControllers(plane);
});

after(async () => {
  await controllers?.stop();
  await plane?.stop();
});

describe("on real controllers", { concurrency: 4 }, () => {
  for (const [name, scenario] of Object.entries({ ...replayed, ...scenarios }))
    test(scenario.title, (t) => actOut(t, name, scenario, { plane }));
});

const outage = lostNode("shaky", () => ({
  nodeName: "shaky",
  containers: [{ name: "app", image: "web:1" }],
}));

// Last, since every list of problems has the nodes.
test(outage.title, async (t) => {
  await controllers.stop();
  await plane.request("DELETE", "/api/v1/nodes/node-1");
  controllers = await startControllers(plane, { nodes: ["shaky"], nodeLostAfterSeconds: 10 });
  await actOut(t, "lost-node", outage, { plane, node: controllers.nodes.shaky });
});
