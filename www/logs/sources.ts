// The two things that `followLog` can follow.
import type { Cluster, Watch } from "../lib/index.js";
import { ContainerLog, type ContainerPlan } from "./container-log.js";
import type { LogSink, LogSource } from "./log.js";
import { Workload, type WorkloadPlan } from "./workload.js";

/** In full, so that it needs no discovery. */
const PODS = { version: "v1", plural: "pods", kind: "Pod", namespaced: true };

export function podSource(cluster: Cluster, plan: ContainerPlan, sink: LogSink): LogSource {
  const log = new ContainerLog(cluster, plan, sink);
  return {
    status: () => log.status,
    readiness: () => log.readiness,
    pending: () => (log.pending ? [log.pending] : []),
    start: () => log.start(),
    retry: (urgency) => log.retry(urgency),
    halt: () => log.halt(),
  };
}

export function selectorSource(cluster: Cluster, plan: WorkloadPlan, sink: LogSink): LogSource {
  const workload = new Workload(cluster, plan, sink);
  let pods: Watch | undefined;
  return {
    status: () => workload.status(),
    readiness: () => workload.readiness(),
    pending: () => workload.pending(),
    start() {
      const { namespace, labelSelector } = plan;
      pods = cluster.watch(PODS, { namespace, labelSelector, optional: true });
      pods.on("error", (error) => sink.failed(error));
      pods.subscribe((value) => workload.setPods(value));
    },
    retry(urgency) {
      // The cluster gives the watch its hints itself.
      if (urgency === "asked") pods?.retry();
      workload.retry(urgency);
    },
    halt() {
      workload.halt();
      pods?.stop();
    },
  };
}
