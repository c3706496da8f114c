import { html, nothing } from "lit";
import { isDenial } from "../../lib/errors/error.js";
import { worstStatus } from "../../lib/live/status.js";
import { wordsFor } from "../../ui/error-words.js";
import { freshnessBadge } from "../../ui/freshness.js";
import type { LogStream } from "./stream.js";

/** The badge of the log that is worst off. A log that has ended is complete, so it does not count. */
export function logBadge({ logs }: LogStream): unknown {
  if (logs.size === 0) return nothing;
  const open = [...logs.values()].map(({ log }) => log.status).filter(({ state }) => state !== "stopped");
  return open.length
    ? freshnessBadge({ ...worstStatus(open), loaded: 0 })
    : html`<span class="badge done" role="status">Complete</span>`;
}

/** The pods whose logs are in trouble, each with the reason. During an outage, the banner tells of all that passes. */
export const logTrouble = ({ logs }: LogStream, isOutage: boolean): [pod: string, reason: string][] =>
  [...logs.values()].flatMap(({ source, log }) => {
    const { error } = log.status;
    if (!error || (isOutage && error.retrying && !isDenial(error))) return [];
    const { headline, advice } = wordsFor(error);
    return [[source.pod, `${headline} ${advice}`.trim()]];
  });
