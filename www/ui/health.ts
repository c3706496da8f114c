import { type HealthState, health } from "../kube/health/index.js";
import { settlesAt } from "../kube/health/restarts.js";
import { type Column, type Entry, type KubeObject, valuesAt } from "../lib/index.js";
import { peekObject } from "../lib/values.js";
import { evidenceFor } from "./evidence.js";
import { memoised } from "./memo.js";

export type Health = HealthState;
export type HealthCounts = Record<Health, number>;

export const HEALTH_LABELS: Readonly<Record<Health, string>> = {
  ok: "Healthy",
  done: "Finished",
  waiting: "Not ready",
  failing: "Failing",
  suspended: "Suspended",
  unknown: "Health unknown",
};

export const noHealthCounts = (): HealthCounts => ({
  ok: 0,
  done: 0,
  waiting: 0,
  failing: 0,
  suspended: 0,
  unknown: 0,
});

export { isProblem } from "../kube/health/verdict.js";

/** Tells the health of one kind's rows. */
export interface Judge {
  /** The position of the printed column that best shows the verdict, or -1. */
  readonly column: number;
  health(entry: Entry): Health;
  /** Why, in a sentence. Absent where the cells say it all. */
  reason?(entry: Entry): string;
  /** When a failing row must be judged again, though its object has not changed. */
  expiresAt?(entry: Entry): number | undefined;
}

/** Reading `entry.object` would keep the parsed object for as long as the row. */
const objectHealth = (entry: Entry): ReturnType<typeof health> => health(peekObject(entry) as KubeObject);

export function judgeBy(resource: string, columns: readonly Column[]): Judge {
  const position = (pattern: RegExp): number => columns.findIndex(({ name }) => pattern.test(name));
  const evidence = evidenceFor(resource);
  if (evidence === "event cells") {
    const column = position(/^Type$/);
    const ofType = memoised((type) => health({ apiVersion: "v1", kind: "Event", type }).state);
    return { column, health: ({ cells }) => ofType(String(cells?.[column])) };
  }
  const status = position(/\b(status|state|phase|health|condition)$/i);
  return {
    column: status >= 0 ? status : position(/^(ready|available|healthy|synced)$/i),
    health: (entry) => objectHealth(entry).state,
    reason: (entry) => objectHealth(entry).reason,
    expiresAt: (entry) => settlesAt(valuesAt(entry, "status")[0], Date.now()),
  };
}
