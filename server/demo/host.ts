// What the Deployment controller runs on in the demo: pods that take time, and Events.
import type { Host } from "../testing/controllers/host.js";
import type { Metrics } from "./metrics.js";
import type { Nodes } from "./nodes.js";
import { isFiller } from "./plan.js";
import { DemoPod, type PodServices } from "./pod.js";
import type { World } from "./world.js";

export function demoHost(world: World, nodes: Nodes, metrics: Metrics): Host {
  const services: PodServices = { world, nodes, forget: (pod) => metrics.forget(pod) };
  return {
    now: () => world.now(),
    runPod: (owner, name) => new DemoPod(services, owner, name),
    // The longer the wait, the more pods' changes share one write of their owners.
    schedule: (sync, { metadata }) => void world.pause(isFiller(metadata.namespace) ? 3 : 0.2).then(sync),
    report(deployment, reason, message) {
      if (world.isInThePast || isFiller(deployment.metadata.namespace)) return;
      world.report(deployment, { reason, message, from: "deployment-controller" });
    },
  };
}
