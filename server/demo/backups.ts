// The demo's custom resource, and the operator that works on it.
import { randomUUID } from "node:crypto";
import { nameSuffix, type Subject } from "../testing/objects.js";
import { ago, between, DAY, HOUR, pick, type World } from "./world.js";

const NAMESPACES = ["default", "shop", "payments", "analytics"];
const KEPT = 8;

const CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "backups.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { plural: "backups", singular: "backup", kind: "Backup", shortNames: ["bk"] },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
        additionalPrinterColumns: [
          { name: "Status", type: "string", jsonPath: ".status.phase" },
          { name: "Progress", type: "string", jsonPath: ".status.progress" },
          { name: "Size", type: "string", jsonPath: ".status.size" },
          { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
          { name: "Destination", type: "string", jsonPath: ".spec.destination", priority: 1 },
        ],
      },
    ],
  },
};

/** The CRD and the first backups exist by the time this returns. */
export async function runBackups(world: World): Promise<void> {
  world.apply({ ...CRD, metadata: { ...CRD.metadata, creationTimestamp: ago(30 * DAY) } });
  const kept = NAMESPACES.map((namespace) => backup(namespace, between(HOUR, DAY)));
  for (const old of kept) world.apply({ ...old, status: status("Completed", 100, between(200, 4000)) });
  for (;;) {
    const current = backup(pick(NAMESPACES), 0);
    const megabytes = between(200, 4000);
    const failsAt = between(40, 400);
    let percent = 0;
    for (; percent < Math.min(100, failsAt); percent += between(5, 20)) {
      world.apply({ ...current, status: status("Running", percent, megabytes) });
      await world.pause(2);
    }
    const warning = percent < 100;
    const [reason, message] = warning ? ["Failed", "The upload timed out"] : ["Completed", "Backup stored"];
    world.apply({ ...current, status: status(reason, Math.min(100, percent), megabytes) });
    world.report(current, { reason, message, warning, from: "backup-operator" });
    kept.push(current);
    for (const old of kept.splice(0, kept.length - KEPT)) world.remove(old);
    await world.pause(5);
  }
}

function backup(namespace: string, age: number): Subject & { spec: object } {
  const metadata = {
    name: `database-${nameSuffix(5)}`,
    namespace,
    uid: randomUUID(),
    creationTimestamp: ago(age),
  };
  const spec = { source: "database", destination: `backups.example.com/${namespace}` };
  return { apiVersion: "example.com/v1", kind: "Backup", metadata, spec };
}

function status(phase: string, percent: number, megabytes: number): object {
  return { phase, progress: `${percent}%`, size: `${Math.round((megabytes * percent) / 100)}Mi` };
}
