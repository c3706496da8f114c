// The demo's storage: one claim that is bound, and one that waits for a class that does not exist.
import { randomUUID } from "node:crypto";
import { ago, DAY, HOUR, type World } from "./world.js";

const SIZE = { storage: "200Gi" };
const accessModes = ["ReadWriteMany"];

/** The claims exist by the time this returns. */
export async function runClaims(world: World): Promise<void> {
  const [bound, pending] = [
    claim("reports-data", "shared", 40 * DAY),
    claim("reports-archive", "cold", 2 * HOUR),
  ];
  const { name, namespace, uid, creationTimestamp } = bound.metadata;
  const volumeName = `pvc-${uid}`;
  world.apply({
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name: "shared", creationTimestamp },
    provisioner: "files.example.com",
    volumeBindingMode: "Immediate",
  });
  world.apply({
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name: volumeName, creationTimestamp },
    spec: {
      accessModes,
      capacity: SIZE,
      storageClassName: "shared",
      csi: { driver: "files.example.com", volumeHandle: volumeName },
      claimRef: { apiVersion: "v1", kind: "PersistentVolumeClaim", name, namespace, uid },
    },
    status: { phase: "Bound" },
  });
  world.apply({
    ...bound,
    spec: { ...bound.spec, volumeName },
    status: { phase: "Bound", accessModes, capacity: SIZE },
  });
  world.apply({ ...pending, status: { phase: "Pending" } });
  const message = 'storageclass.storage.k8s.io "cold" not found';
  for (;;) {
    world.report(pending, {
      reason: "ProvisioningFailed",
      message,
      from: "persistentvolume-controller",
      warning: true,
    });
    await world.pause(15);
  }
}

function claim(name: string, storageClassName: string, age: number) {
  return {
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name, namespace: "analytics", uid: randomUUID(), creationTimestamp: ago(age) },
    spec: { accessModes, storageClassName, resources: { requests: SIZE }, volumeMode: "Filesystem" },
  };
}
