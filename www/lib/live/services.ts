// What the entries above the library may ask of a cluster, besides its public API.
import { expect } from "../options/check.js";
import type { Settings } from "../options/connect.js";
import type { Cluster, ResourceInfo, Watch } from "../types.js";
import type { Clock } from "./clock.js";
import type { Member } from "./life.js";

export interface ClusterServices {
  readonly settings: Settings;
  readonly clock: Clock;
  /** Loads the wasm, once. After a failure the next call tries again. */
  loadCore(): Promise<unknown>;
  /** Until it ends, the cluster retries it, stops it on `close()`, and updates its status as time passes. */
  adopt(member: Member): void;
  /** The kinds that discovery last found, in every version. Empty until a watch has needed discovery. */
  knownKinds(): readonly ResourceInfo[];
  /** Leaves this watch out of the cluster's status for as long as its query is denied. */
  excuseDenial(watch: Watch<unknown>): void;
}

/** A property, so that it is found through a proxy or a copy of the cluster. */
export const SERVICES = Symbol.for("kubetide.services");

/** Throws a `TypeError` for anything but a cluster. */
export function servicesOf(cluster: Cluster): ClusterServices {
  const services = (cluster as { [SERVICES]?: ClusterServices } | undefined)?.[SERVICES];
  expect(services !== undefined, "cluster", "what `connect` gave");
  return services;
}
