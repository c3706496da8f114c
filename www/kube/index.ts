export { type Health, type HealthState, health } from "./health/index.js";
export { matches } from "./matches.js";
export { podStatus } from "./pod-status.js";
export {
  type Problem,
  type Problems,
  type ProblemsOptions,
  type ProblemsState,
  problems,
} from "./problems/index.js";
export { quantity } from "./quantity.js";
export {
  type Related,
  type RelatedNode,
  type RelatedOptions,
  type RelatedState,
  related,
} from "./related/index.js";
export { type Requests, requests } from "./requests.js";
export type { Finding, Reference } from "./types.js";
