// Checks the options of `followLog`.
import { expect, fields, flag, readSignal } from "../lib/options/check.js";
import { labelSelectorText } from "../lib/options/selector.js";
import type { ContainerPlan } from "./container-log.js";
import type { LogOptions } from "./types.js";
import type { WorkloadPlan } from "./workload.js";

const KNOWN: readonly (keyof LogOptions)[] = [
  "namespace",
  "pod",
  "labelSelector",
  "maxPods",
  "container",
  "tailLines",
  "previous",
  "staleAfterMs",
  "signal",
];
const DAY_MS = 86_400_000;
export const STALE_AFTER_MS = 30_000;

/** Gives them with their defaults. */
export function readOptions(options: LogOptions): ContainerPlan | WorkloadPlan {
  expect(options !== undefined, "options", 'an object such as { namespace: "default", pod: "web" }');
  fields(options, "options", KNOWN);
  const { namespace, container, tailLines, previous, staleAfterMs = STALE_AFTER_MS, signal } = options;
  expect(isName(namespace), "namespace", 'the name of a namespace, such as "default"');
  expect(container === undefined || isName(container), "container", "the name of a container");
  const isCount = tailLines === undefined || (Number.isSafeInteger(tailLines) && tailLines >= -1);
  expect(isCount, "tailLines", "a whole number from 0 up. Leave it out for all lines");
  const isDuration = typeof staleAfterMs === "number" && staleAfterMs >= 1000 && staleAfterMs <= DAY_MS;
  expect(isDuration, "staleAfterMs", `a number from 1000 to ${DAY_MS}`);
  flag(previous, "previous");
  readSignal(signal);
  // As in kubectl, -1 means all.
  const common = {
    namespace,
    container,
    previous,
    staleAfterMs,
    tailLines: tailLines === -1 ? undefined : tailLines,
  };
  return { ...common, ...(options.labelSelector === undefined ? readPod(options) : readSelector(options)) };
}

function readPod({ pod: given, maxPods }: LogOptions): { pod: string } {
  // kubectl prints a pod's name in this form, and takes it.
  const pod = typeof given === "string" ? given.replace(/^(pods?|po)\//, "") : given;
  expect(isName(pod), "pod", "the name of one pod. For a workload, give its `labelSelector` instead");
  expect(maxPods === undefined, "maxPods", "left out, as `pod` names one pod");
  return { pod };
}

function readSelector({ pod, labelSelector, maxPods = 50 }: LogOptions): {
  labelSelector: string;
  maxPods: number;
} {
  expect(pod === undefined, "pod", "left out, as `labelSelector` chooses the pods");
  const isLimit = maxPods === Number.POSITIVE_INFINITY || (Number.isSafeInteger(maxPods) && maxPods > 0);
  expect(isLimit, "maxPods", "a whole number from 1 up");
  return { labelSelector: labelSelectorText(labelSelector), maxPods };
}

/** Safe in a path and in a field selector as it is. */
function isName(value: unknown): value is string {
  return typeof value === "string" && /^[a-z\d][\w.-]*$/i.test(value);
}
