import type { ReactiveControllerHost } from "lit";
import { quantity } from "../kube/index.js";
import type { KubeObject, WatchOptions } from "../lib/index.js";
import { followedOf } from "../query/input.js";
import { KeptWatch } from "../ui/kept-watch.js";
import type { Connection } from "./connection.js";
import { itemsOf } from "./containers.js";

/** As often as metrics-server measures, by default. */
const POLL_MS = 15_000;
const MEBIBYTE = 2 ** 20;

/** CPU is in cores, and memory in bytes. */
export type Resource = "cpu" | "memory";

export interface Figure {
  readonly amount: number;
  /** A container gave no figure, so this is the sum of the others. */
  readonly isPartial: boolean;
}

export type Usage = Readonly<Record<Resource, Figure | undefined>>;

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

export const formatFigure = (resource: Resource, { amount, isPartial }: Figure): string =>
  (isPartial ? "≥ " : "") + formatUsage[resource](amount);

/** The amount in a list of resources, such as a container's `usage` or a node's `allocatable`, if it is readable. */
export function amountOf(
  list: Partial<Record<Resource, string>> | undefined,
  resource: Resource,
): number | undefined {
  try {
    return quantity(list?.[resource] ?? "");
  } catch {
    return undefined;
  }
}

function sum(parts: readonly KubeObject[], resource: Resource): Figure | undefined {
  const known = parts.flatMap(({ usage }) => amountOf(usage, resource) ?? []);
  if (known.length === 0) return undefined;
  return { amount: known.reduce((total, amount) => total + amount), isPartial: known.length < parts.length };
}

/** CPU and memory from the metrics API, where the cluster serves it. */
export class UsageWatch {
  readonly kept: KeptWatch;
  /** It grows with each batch of figures, and with each new watch. */
  revision = 0;

  constructor(host: ReactiveControllerHost, query: () => UsageQuery | undefined, changed: () => void) {
    this.kept = new KeptWatch(host, {
      query() {
        const asked = query();
        if (!asked) return undefined;
        // A metrics server that is broken or absent is no outage. The watch keeps looking for it.
        const options = {
          ...asked.options,
          select: ["usage", "containers"],
          pollMs: POLL_MS,
          optional: true,
        };
        return { cluster: asked.connection.cluster, resource: `${asked.plural}.metrics.k8s.io`, options };
      },
      restart: (watch) => {
        const batchEnded = (): void => {
          this.revision++;
          changed();
        };
        // A subscriber's value would cost a sort of all the figures at each poll.
        if (watch) followedOf(watch).followers.add({ changed() {}, batchEnded });
        this.revision++;
      },
    });
  }

  /** The usage of a node, a pod, or one of its containers. `undefined` if there is no current figure. */
  of(name: string, namespace: string | undefined, container?: string): Usage | undefined {
    const { watch, status } = this.kept;
    const current = (status.namespaces?.[namespace ?? ""] ?? status).state === "live";
    const metrics = current ? watch?.get(name, namespace) : undefined;
    if (!metrics) return undefined;
    const parts = (metrics.usage ? [metrics] : itemsOf<KubeObject>(metrics.containers)).filter(
      (part) => container === undefined || part.name === container,
    );
    const usage = { cpu: sum(parts, "cpu"), memory: sum(parts, "memory") };
    return usage.cpu || usage.memory ? usage : undefined;
  }
}
