import { condition, type Fields, isFinished, isSidecar, record, records } from "./fields.js";
import { containersOf } from "./health/restarts.js";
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

/** The sum of the containers and sidecars, or the peak while init containers run if that is more. */
function sum(spec: Fields, sizeOf: (container: Fields) => number): number {
  // Init containers run one at a time, each beside the sidecars that were started before it.
  let running = 0;
  let peak = 0;
  for (const init of records(spec.initContainers)) {
    if (isSidecar(init)) running += sizeOf(init);
    else peak = Math.max(peak, running + sizeOf(init));
  }
  for (const container of records(spec.containers)) running += sizeOf(container);
  return Math.max(peak, running);
}

/**
 * During a resize a pod has three sizes: asked for, allocated by the kubelet, and in force. It holds the largest.
 * Each is summed on its own, so what moves from one container to another is not counted twice.
 */
function total(spec: Fields, status: Fields, resource: string): number {
  const isInfeasible = condition(status, "PodResizePending").reason === "Infeasible";
  const overhead = amount(spec.overhead, resource) ?? 0;
  const asked = ({ resources }: Fields): number =>
    // The server makes a lone limit the request too, but not yet in a pod's template.
    amount(record(resources).requests, resource) ?? amount(record(resources).limits, resource) ?? 0;
  const reported = (listIn: (report: Fields) => unknown): number =>
    sum(spec, (container) => {
      const list = listIn(containersOf(status).find(({ name }) => name === container.name) ?? {});
      if (list) return amount(list, resource) ?? 0;
      return isInfeasible ? 0 : asked(container);
    });
  const inForce = (report: Fields): unknown => record(report.resources).requests ?? report.allocatedResources;

  const own = amount(record(spec.resources).requests, resource);
  // A newer kubelet also reports sizes for the pod as a whole, with the overhead in them.
  const wholes = [status.allocatedResources, inForce(status)].flatMap((list) => amount(list, resource) ?? []);
  if (own !== undefined) {
    const given = wholes.map((size) => size - overhead);
    return (Math.max(isInfeasible && given.length > 0 ? 0 : own, ...given) + overhead) / 1000;
  }
  const given = [reported((report) => report.allocatedResources), reported(inForce)];
  return (Math.max(isInfeasible ? 0 : sum(spec, asked), ...given) + overhead) / 1000;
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
