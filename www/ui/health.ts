import { type HealthState, health } from "../kube/health/index.js";
import { type Column, type Entry, valuesAt } from "../lib/index.js";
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

export const isProblem = (state: Health): boolean => state === "failing" || state === "waiting";

/** Tells the health of one kind's rows. */
export interface Judge {
  /** The position of the printed column that best shows the verdict, or -1. */
  readonly column: number;
  health(entry: Entry): Health;
  /** Why, in a sentence. Absent where the cells say it all. */
  reason?(entry: Entry): string;
}

const STARTING_OR_STOPPING =
  /^(Init:)?(\d+\/\d+|Pending|SchedulingGated|ContainerCreating|PodInitializing|NotReady|Terminating)$/;

/** Past these few words, a pod's Status is the reason for a failure, and any kubelet may make up a new one. */
const ofPodStatus = memoised((word): Health => {
  if (word === "Running") return "ok";
  if (word === "Completed" || word === "Succeeded") return "done";
  if (STARTING_OR_STOPPING.test(word)) return "waiting";
  return word ? "failing" : "unknown";
});

const isShort = memoised((ratio) => /^\d+\//.test(ratio) && !/^(\d+)\/\1$/.test(ratio));

function podJudge(position: (name: RegExp) => number): Judge {
  const column = position(/^Status$/);
  const [ready, gates] = [position(/^Ready$/), position(/^Readiness Gates$/)];
  return {
    column,
    health({ cells = [] }) {
      const state = ofPodStatus(String(cells[column] ?? ""));
      return state === "ok" && (isShort(`${cells[ready]}`) || isShort(`${cells[gates]}`)) ? "waiting" : state;
    },
  };
}

/** Reading `entry.object` would keep the parsed object for as long as the row. */
function objectHealth(entry: Entry): ReturnType<typeof health> {
  const members = ["apiVersion", "kind", "metadata", "spec", "status"];
  return health(Object.fromEntries(members.map((name) => [name, valuesAt(entry, name)[0]])));
}

export function judgeBy(resource: string, columns: readonly Column[]): Judge {
  const position = (pattern: RegExp): number => columns.findIndex(({ name }) => pattern.test(name));
  const evidence = evidenceFor(resource);
  if (evidence === "pod cells") return podJudge(position);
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
  };
}
