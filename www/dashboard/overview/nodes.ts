import type { ReactiveControllerHost } from "lit";
import { health } from "../../kube/index.js";
import type { Cluster, KubeObject, WatchStatus } from "../../lib/index.js";
import { type Health, isProblem } from "../../ui/health.js";
import { KeptWatch } from "../../ui/kept-watch.js";
import { itemsOf } from "../containers.js";

export interface NodeTrouble {
  readonly state: Health;
  /** In a word, such as NotReady or DiskPressure. */
  readonly label: string;
  readonly reason: string;
  /** A node that is not ready may have stopped reporting, and then its pods keep their last status. */
  readonly ready: boolean;
}

const CONDITION = ["type", "status", "reason", "message"].map((field) => `status.conditions.${field}`);
const SELECT = ["metadata.deletionTimestamp", "spec.unschedulable", ...CONDITION];

function troubleOf(node: KubeObject): NodeTrouble | undefined {
  const { state, reason } = health(node);
  if (!isProblem(state)) return undefined;
  const holding = itemsOf<{ type: string; status: string }>(node.status?.conditions)
    .filter(({ status }) => status === "True")
    .map(({ type }) => type);
  const ready = holding.includes("Ready");
  const label = ready ? (holding.find((type) => type !== "Ready") ?? "Unhealthy") : "NotReady";
  return { state, reason, ready, label };
}

/** The nodes that have a problem. */
export class TroubledNodes {
  readonly byName = new Map<string, NodeTrouble>();
  readonly #kept: KeptWatch;

  constructor(host: ReactiveControllerHost, cluster: () => Cluster, changed: () => void) {
    this.#kept = new KeptWatch(host, {
      query: () => ({ cluster: cluster(), resource: "nodes", options: { select: SELECT } }),
      restart: (watch) => {
        this.byName.clear();
        watch?.on("batch", (events) => {
          for (const { type, name, object } of events) {
            const trouble = type === "DELETED" ? undefined : troubleOf(object);
            if (trouble) this.byName.set(name, trouble);
            else this.byName.delete(name);
          }
          changed();
        });
      },
    });
  }

  get status(): WatchStatus {
    return this.#kept.status;
  }
}
