import type { ReactiveControllerHost } from "lit";
import { quantity } from "../kube/index.js";
import type { KubeObject, WatchOptions } from "../lib/index.js";
import { KeptWatch } from "../ui/kept-watch.js";
import type { Connection } from "./connection.js";
import { itemsOf } from "./containers.js";

/** As often as metrics-server measures, by default. */
const POLL_MS = 15_000;
const MEBIBYTE = 2 ** 20;

export interface Amounts {
  /** In cores. */
  readonly cpu: number;
  /** In bytes. */
  readonly memory: number;
}

export interface UsageQuery {
  readonly connection: Connection;
  readonly plural: "pods" | "nodes";
  readonly options: Pick<WatchOptions, "namespace" | "name" | "labelSelector">;
}

/** In the units of `kubectl top`. */
export const formatUsage = {
  cpu: (cores: number): string => `${Math.ceil(Math.round(cores * 1e9) / 1e6)}m`,
  memory: (bytes: number): string => `${Math.floor(bytes / MEBIBYTE)}Mi`,
};

/** The amounts in a list of resources, such as a container's `usage` or a node's `allocatable`. */
export function amounts(list: { cpu?: string; memory?: string } | undefined): Amounts {
  const read = (text: string | undefined): number => {
    try {
      return quantity(text ?? "");
    } catch {
      return Number.NaN;
    }
  };
  return { cpu: read(list?.cpu), memory: read(list?.memory) };
}

/** CPU and memory from the metrics API, where the cluster serves it. */
export class UsageWatch {
  readonly kept: KeptWatch;

  constructor(host: ReactiveControllerHost, query: () => UsageQuery | undefined, changed: () => void) {
    this.kept = new KeptWatch(host, {
      query() {
        const asked = query();
        if (!asked?.connection.servesMetrics) return undefined;
        // A broken metrics server is no outage.
        const options = {
          ...asked.options,
          select: ["usage", "containers"],
          pollMs: POLL_MS,
          optional: true,
        };
        return { cluster: asked.connection.cluster, resource: `${asked.plural}.metrics.k8s.io`, options };
      },
      restart(watch) {
        watch?.subscribe(changed);
      },
    });
  }

  /** The usage of a node, a pod, or one of its containers. `undefined` if there is no current figure. */
  of(name: string, namespace: string | undefined, container?: string): Amounts | undefined {
    const { watch, status } = this.kept;
    const current = (status.namespaces?.[namespace ?? ""] ?? status).state === "live";
    const metrics = current ? watch?.get(name, namespace) : undefined;
    if (!metrics) return undefined;
    const parts = (metrics.usage ? [metrics] : itemsOf<KubeObject>(metrics.containers))
      .filter((part) => container === undefined || part.name === container)
      .map((part) => amounts(part.usage));
    const sum = (resource: keyof Amounts): number => parts.reduce((total, part) => total + part[resource], 0);
    const usage = { cpu: sum("cpu"), memory: sum("memory") };
    return parts.length && !Number.isNaN(usage.cpu + usage.memory) ? usage : undefined;
  }
}
