import { healthAt } from "./rules.js";
import type { Health } from "./verdict.js";

export type { Health, HealthState } from "./verdict.js";

/**
 * How an object is doing, and why. With no evidence the state is `unknown`. It never throws.
 *
 *     health(pod); // { state: "failing", reason: "Container web exited with code 137 (OOMKilled)." }
 */
export function health(object: unknown): Health {
  return healthAt(object, Date.now());
}
