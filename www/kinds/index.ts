export * from "./builtin.js";
export { kind } from "./kind.js";
export * from "./metrics.js";
