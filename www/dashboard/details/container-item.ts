import { html, nothing, type TemplateResult } from "lit";
import { isLost } from "../../kube/health/pod.js";
import { health } from "../../kube/index.js";
import type { KubeObject } from "../../lib/index.js";
import { formatCount } from "../../ui/freshness.js";
import type { Health } from "../../ui/health.js";
import { healthMark } from "../../ui/icons.js";
import type { ServerClock } from "../clock.js";
import type { Container, Ending } from "../containers.js";
import { link, type Shell } from "../shell.js";
import { formatFigure, type Usage } from "../usage.js";

/** The health that the pod would have with this container alone. */
function healthOf(pod: KubeObject, { role, status }: Container): Health {
  if (health(pod).state === "done") return "done";
  // What a lost node last said of its containers is no evidence.
  if (isLost(pod.status)) return "unknown";
  const spec = { restartPolicy: role ? "Never" : pod.spec?.restartPolicy };
  return health({
    apiVersion: "v1",
    kind: "Pod",
    spec,
    status: { phase: "Running", startTime: pod.status?.startTime, containerStatuses: [status] },
  }).state;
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

function describeUsage({ cpu, memory }: Usage): string {
  const parts = [
    cpu && `CPU ${formatFigure("cpu", cpu)}`,
    memory && `memory ${formatFigure("memory", memory)}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** One container of a pod or a template: its image, its state, its last exit, its usage, and links to its logs. */
export function containerItem(
  shell: Shell,
  object: KubeObject,
  container: Container,
  usage: Usage | undefined,
): TemplateResult {
  const { name, image, role, status } = container;
  const { clock } = shell.connection;
  const last = status?.lastState?.terminated;
  const facts = Object.entries({
    Image: image,
    State: describeState(container, clock),
    Restarts: status?.restartCount && formatCount(status.restartCount),
    "Last exit": last && describeEnding(last, clock),
    Usage: usage && describeUsage(usage),
  }).map(([label, text]) => (text ? html`<dt>${label}</dt> <dd>${text}</dd> ` : nothing));
  const log = (previous: boolean, label: string): TemplateResult =>
    link(shell, { tab: "logs", container: name, previous }, label);
  return html`<li>
    <div>
      <span class="when">${status ? log(false, "Log") : nothing} ${last ? log(true, "Previous run") : nothing}</span>
      ${status ? healthMark(healthOf(object, container)) : nothing}<strong>${name}</strong> <span class="facts">${role}</span>
    </div>
    <dl class="pairs">${facts}</dl>
  </li>`;
}
