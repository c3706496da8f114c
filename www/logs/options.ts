// Checks the options of `followLog`.
import type { LogOptions } from "./types.js";

export interface Settings extends LogOptions {
  staleAfterMs: number;
}

const KNOWN = ["namespace", "pod", "container", "tailLines", "previous", "staleAfterMs", "signal"];
const DAY_MS = 86_400_000;

export function readOptions(options: LogOptions): Settings {
  if (typeof options !== "object" || options === null) {
    throw new TypeError('followLog needs options, such as { namespace: "default", pod: "web" }');
  }
  const unknown = Object.keys(options).find((name) => !KNOWN.includes(name));
  if (unknown) throw new TypeError(`followLog has no option "${unknown}"; it takes ${KNOWN.join(", ")}`);
  const { namespace, container, tailLines, previous, staleAfterMs = 30_000, signal } = options;
  // kubectl prints a pod's name in this form, and takes it.
  const pod = typeof options.pod === "string" ? options.pod.replace(/^(pods?|po)\//, "") : options.pod;

  check("namespace", isName(namespace), 'the name of a namespace, such as "default"');
  check("pod", isName(pod), "the name of one pod. For a workload, watch its pods and follow each");
  check("container", container === undefined || isName(container), "the name of a container");
  const isCount = tailLines === undefined || (Number.isSafeInteger(tailLines) && tailLines >= -1);
  check("tailLines", isCount, "a whole number from 0 up. Leave it out for all lines");
  check("previous", previous === undefined || typeof previous === "boolean", "true or false");
  const isDuration = typeof staleAfterMs === "number" && staleAfterMs >= 1000 && staleAfterMs <= DAY_MS;
  check("staleAfterMs", isDuration, `a number from 1000 to ${DAY_MS}`);
  check("signal", signal === undefined || typeof signal?.addEventListener === "function", "an AbortSignal");
  // As in kubectl, -1 means all.
  return { ...options, pod, staleAfterMs, tailLines: tailLines === -1 ? undefined : tailLines };
}

/** Safe in a path and in a field selector as it is. */
function isName(value: unknown): boolean {
  return typeof value === "string" && /^[a-z\d][\w.-]*$/i.test(value);
}

function check(option: string, isValid: boolean, expected: string): void {
  if (!isValid) throw new TypeError(`followLog: \`${option}\` must be ${expected}.`);
}
