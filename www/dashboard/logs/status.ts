import { html, nothing } from "lit";
import { isDenial } from "../../lib/errors/error.js";
import { wordsFor } from "../../ui/error-words.js";
import { freshnessBadge } from "../../ui/freshness.js";
import type { LogStream } from "./stream.js";

/** No badge while no container has a log to follow. */
export function logBadge({ log, workload: { members } }: LogStream): unknown {
  if (members.length === 0) return nothing;
  const isComplete = members.every((member) => member.log.status.state === "stopped");
  if (isComplete) return html`<span class="badge done" role="status">Complete</span>`;
  return members.some((member) => member.statusInWorkload)
    ? freshnessBadge({ ...log.status, loaded: 0 })
    : nothing;
}

/** The pods whose logs are in trouble, each with the reason. During an outage, the banner tells of all that passes. */
export const logTrouble = ({ workload }: LogStream, isOutage: boolean): [pod: string, reason: string][] =>
  workload.members.flatMap(({ pod, log }) => {
    const { error } = log.status;
    // The pod itself says why a container has not started.
    if (!error || error.fault?.cause === "not-started" || (isOutage && error.retrying && !isDenial(error)))
      return [];
    const { headline, advice } = wordsFor(error);
    return [[pod, `${headline} ${advice}`.trim()]];
  });
