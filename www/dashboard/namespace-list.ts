import type { ReactiveControllerHost } from "lit";
import type { Cluster, WatchStatus } from "../lib/index.js";
import { KeptWatch } from "../ui/kept-watch.js";
import { POLL_MS } from "../ui/table-rows.js";

/** The names of the cluster's namespaces. It watches them while `cluster` gives one. */
export class NamespaceList {
  readonly #kept: KeptWatch;

  constructor(host: ReactiveControllerHost, cluster: () => Cluster | undefined) {
    this.#kept = new KeptWatch(host, {
      query() {
        const asked = cluster();
        // Many users may not list them, and that is no outage.
        const options = { as: "metadata", select: [], pollMs: POLL_MS, optional: true } as const;
        return asked && { cluster: asked, resource: "namespaces", options };
      },
      restart: (watch) => watch?.on("batch", () => host.requestUpdate()),
    });
  }

  get status(): WatchStatus {
    return this.#kept.status;
  }

  get names(): string[] {
    return this.#kept.watch?.entries().map(({ name }) => name) ?? [];
  }

  /** Those of these names that are known not to exist. A server answers a watch on one as if it were empty. */
  missing(names: readonly string[]): string[] {
    const { watch, status } = this.#kept;
    // A cluster always has namespaces, so an empty list proves nothing.
    return status.state === "live" && watch?.size ? names.filter((name) => !watch.get(name)) : [];
  }
}

export const noSuchNamespace = (names: readonly string[]): string =>
  `This cluster has no namespace ${names.map((name) => `“${name}”`).join(" or ")}.`;
