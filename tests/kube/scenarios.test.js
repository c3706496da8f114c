// Breaks things and mends them, and checks that `health`, the tree, `problems` and the widget's rows agree.
import { after, before, describe, test } from "node:test";
import { startControlPlane } from "../support/control-plane.js";
import { startControllers } from "../support/controllers.js";
import { scenarios } from "./scenarios/controllers.js";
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
  for (const [name, scenario] of Object.entries(scenarios))
    test(scenario.title, (t) => actOut(t, name, scenario, { plane }));
});
