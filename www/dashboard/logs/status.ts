import { html, nothing } from "lit";
import type { KubetideError } from "../../lib/index.js";
import { freshnessBadge } from "../../ui/freshness.js";
import type { LogStream } from "./stream.js";

/** The badge of the log that is worst off. A log that has ended is complete, so it does not count. */
export function logBadge({ logs }: LogStream): unknown {
  if (logs.size === 0) return nothing;
  const open = [...logs.values()].map(({ log }) => log.status).filter(({ state }) => state !== "stopped");
  const worst = open.find(({ error }) => error) ?? open.find(({ state }) => state !== "live") ?? open[0];
  return worst
    ? freshnessBadge({ ...worst, loaded: 0 })
    : html`<span class="badge done" role="status">Complete</span>`;
}

function explain({ code, retrying, httpStatus }: KubetideError): string | undefined {
  if (code === "forbidden")
    return "You may not read logs here. That takes the right to get pods and pods/log.";
  if (code === "not-found") return retrying ? "The node has no log for it yet." : "The log is gone.";
  if (code === "server")
    return `The log cannot be read${httpStatus ? ` (${httpStatus})` : ""}. Check the pod's node.`;
  if (code === "timeout") return "The log is not arriving. Check the pod's node.";
  // Any other trouble that passes is the whole page's, and the banner tells of it.
  return retrying ? undefined : "The log cannot be read.";
}

/** The pods whose logs are in trouble, each with the reason. */
export const logTrouble = ({ logs }: LogStream): [pod: string, reason: string][] =>
  [...logs.values()].flatMap(({ source, log }) => {
    const reason = log.status.error && explain(log.status.error);
    return reason ? [[source.pod, reason]] : [];
  });
