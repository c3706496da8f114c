import { html, nothing, type TemplateResult } from "lit";
import { formatCount } from "../../ui/freshness.js";
import type { Health } from "../../ui/health.js";
import { healthMark } from "../../ui/icons.js";
import type { ServerClock } from "../clock.js";
import { type Container, type Ending, isFailing } from "../containers.js";
import { link, type Shell } from "../shell.js";
import { type Amounts, formatUsage } from "../usage.js";

function healthOf(container: Container): Health {
  const { ready, state } = container.status ?? {};
  if (isFailing(container)) return "failing";
  if (state?.terminated) return "done";
  return ready ? "ok" : "waiting";
}

function describeEnding({ exitCode = 0, reason, finishedAt, message }: Ending, clock: ServerClock): string {
  const facts = [`code ${exitCode}${reason ? ` (${reason})` : ""}`, clock.ago(finishedAt)];
  return facts.filter(Boolean).join(", ") + (message ? `: ${message}` : "");
}

function describeState({ status }: Container, clock: ServerClock): string | undefined {
  const { running, waiting, terminated } = status?.state ?? {};
  if (terminated) return `Exited with ${describeEnding(terminated, clock)}`;
  if (waiting) return [waiting.reason ?? "Waiting", waiting.message].filter(Boolean).join(": ");
  if (!running) return undefined;
  const started = clock.ago(running.startedAt);
  return `Running${status?.ready ? "" : ", not ready"}${started && `; started ${started}`}`;
}

/** One container of a pod or a template: its image, its state, its last exit, its usage, and links to its logs. */
export function containerItem(
  shell: Shell,
  container: Container,
  usage: Amounts | undefined,
): TemplateResult {
  const { name, image, role, status } = container;
  const { clock } = shell.connection;
  const last = status?.lastState?.terminated;
  const facts = Object.entries({
    Image: image,
    State: describeState(container, clock),
    Restarts: status?.restartCount && formatCount(status.restartCount),
    "Last exit": last && describeEnding(last, clock),
    Usage: usage && `CPU ${formatUsage.cpu(usage.cpu)}, memory ${formatUsage.memory(usage.memory)}`,
  }).map(([label, text]) => (text ? html`<dt>${label}</dt> <dd>${text}</dd> ` : nothing));
  const log = (previous: boolean, label: string): TemplateResult =>
    link(shell, { tab: "logs", container: name, previous }, label);
  return html`<li>
    <div>
      <span class="when">${status ? log(false, "Log") : nothing} ${last ? log(true, "Previous run") : nothing}</span>
      ${status ? healthMark(healthOf(container)) : nothing}<strong>${name}</strong> <span class="facts">${role}</span>
    </div>
    <dl class="pairs">${facts}</dl>
  </li>`;
}
