// The test server's kubelet: it starts a pod at once, and restarts a container when a test says so.
import { checkOptions } from "./check.js";
import type { Host, PodOwner, RunningPod } from "./controllers/host.js";
import { containerStatus, podStatus } from "./controllers/pod-status.js";
import type { Engine } from "./engine.js";
import { chooseRun, STATUS_LISTS, statusOf } from "./logs/run.js";
import { findContainer } from "./logs/written.js";
import { type Container, type ContainerStatus, type Pod, podNamed, timestamp } from "./objects.js";
import type { ContainerTarget } from "./types.js";

const NODE = {
  apiVersion: "v1",
  kind: "Node",
  metadata: { name: "test-node" },
  status: {
    addresses: [{ type: "InternalIP", address: "192.0.2.1" }],
    conditions: [{ type: "Ready", status: "True", reason: "KubeletReady" }],
  },
};

/** A host whose pods are ready as soon as they exist, so that a rollout needs no timer. */
export function instantHost(engine: Engine): Host {
  let started = 0;
  engine.apply(NODE);
  return {
    now: () => Date.now(),
    schedule: (sync) => sync(),
    runPod(owner, name) {
      started++;
      return startPod(engine, owner, name, `10.244.${(started >> 8) & 255}.${started & 255}`);
    },
  };
}

function startPod(engine: Engine, owner: PodOwner, name: string, podIP: string): RunningPod {
  const { spec, ...manifest } = owner.podManifest(name);
  const now = timestamp(Date.now());
  const running = (container: Container): ContainerStatus =>
    containerStatus(container, { ready: true, state: { running: { startedAt: now } } });
  const terminated = { reason: "Completed", exitCode: 0, startedAt: now, finishedAt: now };
  const status = podStatus({
    containers: spec?.containers?.map(running) ?? [],
    initContainers: spec?.initContainers?.map((init) =>
      init.restartPolicy === "Always"
        ? running(init)
        : containerStatus(init, { ready: true, state: { terminated } }),
    ),
    scheduledAt: now,
    readinessSince: now,
    hostIP: "192.0.2.1",
    podIP,
  });
  engine.apply({ ...manifest, spec: { nodeName: NODE.metadata.name, ...spec }, status });
  const { namespace } = manifest.metadata;
  const pod = {
    isReady: true,
    terminate: () => void engine.remove(podNamed(namespace, name)),
    edited(stored: Pod | undefined) {
      const conditions = [stored?.status?.conditions].flat();
      pod.isReady = conditions.some(
        (condition) => condition?.type === "Ready" && condition.status === "True",
      );
    },
  };
  return pod;
}

/** Ends the container's run, unless it has ended, and starts the next. */
export function restartContainer(
  engine: Engine,
  target: ContainerTarget & { exitCode?: number | undefined },
): void {
  checkOptions("restartContainer", target, ["namespace", "pod", "container", "exitCode"]);
  const { exitCode = 1 } = target;
  if (!Number.isInteger(exitCode)) throw new TypeError("exitCode must be a whole number");
  const { pod, container } = findContainer(engine, target);
  const { number, startedAt, exit } = chooseRun(pod, container, false);
  const now = timestamp(Date.now());
  const reason = exitCode === 0 ? "Completed" : "Error";
  const before = statusOf(pod, container);
  const after = {
    ready: true,
    ...before,
    name: container,
    restartCount: number + 1,
    state: { running: { startedAt: now } },
    lastState: { terminated: exit ?? { reason, exitCode, startedAt, finishedAt: now } },
  };
  const list =
    STATUS_LISTS.find((list) => before && pod.status?.[list]?.includes(before)) ?? "containerStatuses";
  const statuses = pod.status?.[list] ?? [];
  const replaced = before ? statuses.with(statuses.indexOf(before), after) : [...statuses, after];
  engine.apply({ ...pod, status: { ...pod.status, [list]: replaced } });
}
