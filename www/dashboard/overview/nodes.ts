import type { ReactiveControllerHost } from "lit";
import { type Health, health } from "../../kube/index.js";
import type { Cluster, WatchStatus } from "../../lib/index.js";
import { KeptWatch } from "../../ui/kept-watch.js";
import { POLL_MS } from "../../ui/table-rows.js";

const CONDITION = ["type", "status", "reason", "message"].map((field) => `status.conditions.${field}`);
const SELECT = ["metadata.deletionTimestamp", "metadata.finalizers", "spec.unschedulable", ...CONDITION];

/** The health of every node. */
export class NodeHealths {
  readonly byName = new Map<string, Health>();
  readonly #kept: KeptWatch;

  constructor(host: ReactiveControllerHost, cluster: () => Cluster, changed: () => void) {
    this.#kept = new KeptWatch(host, {
      query: () => ({ cluster: cluster(), resource: "nodes", options: { select: SELECT, pollMs: POLL_MS } }),
      restart: (watch) => {
        this.byName.clear();
        watch?.on("batch", (events) => {
          for (const { type, name, object } of events) {
            if (type === "DELETED") this.byName.delete(name);
            else this.byName.set(name, health(object));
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
