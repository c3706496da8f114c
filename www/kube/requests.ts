import { condition, type Fields, isFinished, isSidecar, record, records } from "./fields.js";
import { parseQuantity } from "./quantity.js";

export interface Requests {
  /** In cores. */
  readonly cpu: number;
  /** In bytes. */
  readonly memory: number;
}

/** In thousandths, which is as fine as the server keeps a request. Whole numbers add up exactly. */
function amount(list: unknown, resource: string): number | undefined {
  const value = parseQuantity(record(list)[resource]);
  return value === undefined ? undefined : Math.round(value * 1000);
}

/** While a container is resized in place, it holds the larger of its old and new sizes. */
function heldBy(container: Fields, status: Fields, resource: string): number {
  const { requests, limits } = record(container.resources);
  // The server makes a lone limit the request too, but not yet in a pod's template.
  const asked = amount(requests, resource) ?? amount(limits, resource) ?? 0;
  const reports = [...records(status.containerStatuses), ...records(status.initContainerStatuses)];
  const report = reports.find(({ name }) => name === container.name);
  if (!report?.resources) return asked;
  const given = Math.max(
    amount(record(report.resources).requests, resource) ?? 0,
    amount(report.allocatedResources, resource) ?? 0,
  );
  return condition(status, "PodResizePending").reason === "Infeasible" ? given : Math.max(asked, given);
}

function total(spec: Fields, status: Fields, resource: string): number {
  // Init containers run one at a time, each beside the sidecars that were started before it.
  let running = 0;
  let peak = 0;
  for (const init of records(spec.initContainers)) {
    if (isSidecar(init)) running += heldBy(init, status, resource);
    else peak = Math.max(peak, running + heldBy(init, {}, resource));
  }
  for (const container of records(spec.containers)) running += heldBy(container, status, resource);
  const own = amount(record(spec.resources).requests, resource) ?? Math.max(peak, running);
  return (own + (amount(spec.overhead, resource) ?? 0)) / 1000;
}

/**
 * What a pod holds of its node, as the scheduler counts it. A finished pod holds nothing.
 *
 *     requests(pod); // { cpu: 0.25, memory: 134217728 }
 */
export function requests(pod: unknown): Requests {
  const [spec, status] = [record(record(pod).spec), record(record(pod).status)];
  if (isFinished(status)) return { cpu: 0, memory: 0 };
  return { cpu: total(spec, status, "cpu"), memory: Math.ceil(total(spec, status, "memory")) };
}
