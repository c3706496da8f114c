// The scenarios of scenarios.slow.test.js, on the objects that a real kubelet and real controllers wrote there.
import { test } from "node:test";
import { serverFor } from "../testing/setup.js";
import { nodeScenarios, scenarios } from "./scenarios/kubelet.js";
import { loadSteps } from "./scenarios/recordings.js";
import { Views } from "./scenarios/views.js";

for (const [name, scenario] of Object.entries({ ...scenarios, ...nodeScenarios })) {
  for (const [index, step] of scenario.steps.entries()) {
    test(`${scenario.title}: step ${index + 1}`, async (t) => {
      const { at, objects } = loadSteps(name)[index];
      // Whether a container has recovered depends on the time.
      t.mock.method(Date, "now", () => at);
      const server = await serverFor(t);
      for (const object of objects)
        server.apply({ ...object, metadata: { ...object.metadata, resourceVersion: undefined } });
      const views = new Views(server.connect(), name, scenario);
      t.after(() => views.stop());
      await server.settled();
      views.check(step);
      views.checkAgainst(objects, step);
    });
  }
}
