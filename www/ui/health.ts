import type { Column } from "../lib/index.js";
import { memoised } from "./memo.js";

export type Health = "ok" | "done" | "waiting" | "failing";

export const HEALTH_LABELS: Readonly<Record<Health, string>> = {
  ok: "Healthy",
  done: "Finished",
  waiting: "Not ready",
  failing: "Failing",
};

// docs/widget.md lists these words, and a test holds the two together.
export const WORDS = {
  failing: `ContainerCannotRun ContainerStatusUnknown CrashLoopBackOff CreateContainerConfigError
    CreateContainerError DeadlineExceeded Degraded Denied ErrImageNeverPull ErrImagePull Error Evicted ExitCode
    Failed FailureTarget ImageInspectError ImagePullBackOff InvalidImageName Lost NodeAffinity NodeLost NotReady
    OOMKilled OutOfcpu OutOfmemory OutOfpods PostStartHookError RunContainerError Signal StartError
    UnexpectedAdmissionError Unhealthy Unknown Warning`,
  waiting: `ContainerCreating Init OutOfSync Pending PodInitializing Progressing Provisioning SchedulingDisabled
    SchedulingGated Terminating`,
  done: "Complete Completed Succeeded",
} as const;

const MEANING = new Map<string, Health>();
for (const health of ["failing", "waiting", "done"] as const) {
  for (const word of WORDS[health].toLowerCase().split(/\s+/)) MEANING.set(word, health);
}

/** `done` outranks `waiting` because a finished pod is `0/1` ready. */
const WEIGHT: Readonly<Record<Health, number>> = { ok: 0, waiting: 1, done: 2, failing: 3 };
const STATUS = /\b(status|state|phase|health|condition)$/i;
const READINESS = /^(ready|available|healthy|synced)$/i;

export const isProblem = (health: Health): boolean => health === "failing" || health === "waiting";

const worse = (a: Health, b: Health): Health => (WEIGHT[b] > WEIGHT[a] ? b : a);

const ofWords = memoised((text): Health => {
  const words = text.toLowerCase().split(/[\s,:]+/, 8);
  return words.map((word) => MEANING.get(word) ?? "ok").reduce(worse);
});

function ofReadiness(text: string, desired: unknown): Health {
  if (/^false\b/i.test(text)) return "failing";
  const count = /^(\d+)(?:\/(\d+))?$/.exec(text);
  if (!count) return ofWords(text);
  return Number(count[1]) < Number(count[2] ?? desired) ? "waiting" : "ok";
}

export interface Judge {
  /** The column that best shows the verdict, or -1 if this kind has no column that tells of health. */
  readonly column: number;
  health(cells: readonly unknown[]): Health;
}

/** Reads health from the printed columns alone, so that it works for any kind. */
export function judgeBy(columns: readonly Column[]): Judge {
  const named = (pattern: RegExp): number[] =>
    columns.flatMap(({ name }, i) => (pattern.test(name) ? [i] : []));
  // An Event's Type is Normal or Warning; a Service's or a Secret's tells nothing of health.
  const statuses = [...named(STATUS), ...(named(/^reason$/i).length ? named(/^type$/i) : [])];
  const readiness = named(READINESS);
  const [desired = -1] = named(/^desired$/i);
  return {
    column: statuses[0] ?? readiness[0] ?? -1,
    health(cells) {
      let health: Health = "ok";
      for (const i of statuses) health = worse(health, ofWords(String(cells[i])));
      for (const i of readiness) health = worse(health, ofReadiness(String(cells[i]), cells[desired]));
      return health;
    },
  };
}
