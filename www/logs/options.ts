// Checks the options of `followLog`.
import { expect, fields, flag, readSignal } from "../lib/options/check.js";
import type { LogOptions } from "./types.js";

/** The options, checked and with their defaults. */
export interface LogPlan extends LogOptions {
  staleAfterMs: number;
}

const KNOWN = ["namespace", "pod", "container", "tailLines", "previous", "staleAfterMs", "signal"];
const DAY_MS = 86_400_000;

export function readOptions(options: LogOptions): LogPlan {
  expect(options !== undefined, "options", 'an object such as { namespace: "default", pod: "web" }');
  fields(options, "options", KNOWN);
  const { namespace, container, tailLines, previous, staleAfterMs = 30_000, signal } = options;
  // kubectl prints a pod's name in this form, and takes it.
  const pod = typeof options.pod === "string" ? options.pod.replace(/^(pods?|po)\//, "") : options.pod;

  expect(isName(namespace), "namespace", 'the name of a namespace, such as "default"');
  expect(isName(pod), "pod", "the name of one pod. For a workload, watch its pods and follow each");
  expect(container === undefined || isName(container), "container", "the name of a container");
  const isCount = tailLines === undefined || (Number.isSafeInteger(tailLines) && tailLines >= -1);
  expect(isCount, "tailLines", "a whole number from 0 up. Leave it out for all lines");
  const isDuration = typeof staleAfterMs === "number" && staleAfterMs >= 1000 && staleAfterMs <= DAY_MS;
  expect(isDuration, "staleAfterMs", `a number from 1000 to ${DAY_MS}`);
  flag(previous, "previous");
  readSignal(signal);
  // As in kubectl, -1 means all.
  return { ...options, pod, staleAfterMs, tailLines: tailLines === -1 ? undefined : tailLines };
}

/** Safe in a path and in a field selector as it is. */
function isName(value: unknown): boolean {
  return typeof value === "string" && /^[a-z\d][\w.-]*$/i.test(value);
}
