// Runs a controller for each Deployment, and passes each change that a client makes to the right one.
import type { Change, Engine } from "../engine.js";
import { type Deployment, podNamed } from "../objects.js";
import { DeploymentController } from "./deployment.js";
import type { Host } from "./host.js";

export function runControllers(engine: Engine, host: Host): void {
  /** By `namespace/name`. */
  const controllers = new Map<string, DeploymentController>();

  function deploymentChanged({ namespace, name }: Change): void {
    const key = `${namespace}/${name}`;
    const stored = engine.get<Deployment>({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { namespace, name },
    });
    if (controllers.get(key)?.uid !== stored?.metadata.uid) {
      controllers.get(key)?.delete();
      controllers.delete(key);
    }
    if (!stored) return;
    const controller = controllers.get(key) ?? new DeploymentController(engine, host, stored);
    controllers.set(key, controller);
    controller.update(stored);
  }

  /** A ReplicaSet's name is its Deployment's with one suffix, and a pod's has two. */
  function ownerOf({ namespace, name }: Change, suffixes: number): DeploymentController | undefined {
    return controllers.get(`${namespace}/${name.split("-").slice(0, -suffixes).join("-")}`);
  }

  engine.onEdit((changes) => {
    // Deployments go first: a controller writes its Deployment whole, so it must have the latest.
    for (const change of changes) if (change.resource === "deployments.apps") deploymentChanged(change);
    for (const change of changes) {
      const { resource, namespace, name } = change;
      if (resource === "replicasets.apps") ownerOf(change, 1)?.replicaSetEdited(name);
      if (resource === "pods") ownerOf(change, 2)?.podEdited(name, engine.get(podNamed(namespace, name)));
    }
  });
}
