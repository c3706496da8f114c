import { type Fields, text } from "../fields.js";

export type HealthState = "ok" | "done" | "waiting" | "failing" | "suspended" | "unknown";

export interface Health {
  readonly state: HealthState;
  /** One sentence. It may quote the cluster, so show it as text. */
  readonly reason: string;
}

/** The top-level members of an object. One that is missing is empty. */
export interface Parts {
  object: Fields;
  metadata: Fields;
  spec: Fields;
  status: Fields;
  /** In epoch milliseconds. */
  now: number;
}

/** The rule for one kind. Where it gives nothing, the general rules decide. */
export type Rule = (parts: Parts) => Health | undefined;

export const isProblem = (state: HealthState): boolean => state === "failing" || state === "waiting";

const MAX_REASON = 400;

/** `source` is a condition or a container's state. Its `reason` and `message` end the sentence. */
export function verdict(state: HealthState, claim: string, source: Fields = {}): Health {
  const [reason, message] = [text(source.reason), text(source.message)];
  const whole = `${claim}${reason && ` (${reason})`}${message && `: ${message}`}`;
  const line = whole
    .slice(0, MAX_REASON)
    .replace(/\s+/g, " ")
    .replace(/[ .:]+$/, "");
  return { state, reason: line + (whole.length > MAX_REASON ? "…" : ".") };
}

/** Whether a status or a condition was written for an earlier spec. Some controllers write it as text. */
export function isOutdated(metadata: Fields, observed: unknown): boolean {
  const isNumeric = typeof observed === "number" || /^\d+$/.test(text(observed));
  return isNumeric && typeof metadata.generation === "number" && Number(observed) < metadata.generation;
}

export const outdated = (): Health =>
  verdict("waiting", "Its controller has not acted on the latest change yet");

/** `ok` if there are enough, and else `waiting`. `what` continues "2 of 3", as in "pods are ready". */
export const tally = (have: number, want: number, what: string): Health =>
  verdict(have < want ? "waiting" : "ok", `${have} of ${want} ${what}`);
