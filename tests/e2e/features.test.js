// These leave the control plane in good order, so they share one. Each test has namespaces of its own.
import { describe } from "node:test";
import { badInput } from "./features/bad-input.js";
import { discovery } from "./features/discovery.js";
import { liveness } from "./features/liveness.js";
import { namespaces } from "./features/namespaces.js";
import { options } from "./features/options.js";
import { pageLife } from "./features/page-life.js";
import { persist } from "./features/persist.js";
import { resume } from "./features/resume.js";
import { scope } from "./features/scope.js";
import { sharing } from "./features/sharing.js";
import { tabs } from "./features/tabs.js";
import { writes } from "./features/writes.js";
import { sharedWorld } from "./support/world.js";

describe("against a real API server", () => {
  const world = sharedWorld();
  const together = { concurrency: 4 };
  describe("bad input", together, () => badInput(world));
  describe("liveness", together, () => liveness(world));
  describe("scope", together, () => scope(world));
  describe("options", together, () => options(world));
  describe("several namespaces", together, () => namespaces(world));
  describe("sharing", together, () => sharing(world));
  describe("a reload and a Worker", together, () => resume(world));
  describe("persist", together, () => persist(world));
  describe("writes and polls", together, () => writes(world));
  describe("discovery", together, () => discovery(world));
  describe("page life", () => pageLife(world));
  describe("past six connections", { concurrency: 2 }, () => tabs(world));
});
