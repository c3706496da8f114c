import { html, nothing, type TemplateResult } from "lit";
import type { WatchEvent } from "../lib/index.js";
import { formatCount, formatTime } from "../ui/freshness.js";
import { diff, excerpts, type FieldChange, formatPath } from "./diff.js";
import { HIDDEN, isSecret, isSecretPath } from "./secrets.js";

export interface Moment {
  readonly id: number;
  readonly time: number;
  readonly key: string;
  readonly event: WatchEvent;
  /** Worked out when first shown. */
  changes?: readonly FieldChange[];
  expanded?: boolean;
  revealed?: boolean;
}

export interface MomentActions {
  open(key: string): void;
  toggle(moment: Moment, flag: "expanded" | "revealed"): void;
}

const BRIEF = 3;
const MAX_EXPANDED = 500;
const VERBS = { ADDED: "Added", MODIFIED: "Changed", DELETED: "Deleted" } as const;
/** Bookkeeping that comes with most changes. It goes last, so that the first lines tell the story. */
const ROUTINE = /(Time|Timestamp|At|ID|[gG]eneration)$/;

function changesOf({ type, previous, object }: WatchEvent): FieldChange[] {
  if (type !== "MODIFIED") return [];
  const weight = ({ path, from, to }: FieldChange): number =>
    2 * Number(ROUTINE.test(path.at(-1) ?? "")) + Number(from === undefined || to === undefined);
  return diff(previous, object).sort((a, b) => weight(a) - weight(b));
}

function line(change: FieldChange, hide: boolean): TemplateResult {
  const [from, to] = excerpts(change).map((text) => (hide && text !== undefined ? HIDDEN : text));
  const absent = html`<span class="absent">none</span>`;
  return html`<div class="change">
    <span class="path">${formatPath(change.path)}</span>
    ${from === undefined ? absent : html`<del>${from}</del>`} →
    ${to === undefined ? absent : html`<ins>${to}</ins>`}
  </div>`;
}

export function timelineItem(moment: Moment, actions: MomentActions): TemplateResult {
  const { event, key, expanded, revealed } = moment;
  moment.changes ??= changesOf(event);
  const { changes } = moment;
  const secret = ({ path }: FieldChange): boolean => isSecret(event.object) && isSecretPath(path);
  // A link to one more line would take as much room as the line.
  const long = changes.length > BRIEF + 1;
  const shown = changes.slice(0, long && !expanded ? BRIEF : MAX_EXPANDED);
  const link = (flag: "expanded" | "revealed", text: string): TemplateResult =>
    html`<button type="button" class="link" @click=${() => actions.toggle(moment, flag)}>${text}</button>`;
  const rest = formatCount(changes.length - shown.length);
  return html`<li>
    <time>${formatTime(moment.time)}</time>
    <span class="verb ${event.type.toLowerCase()}">${VERBS[event.type]}</span>
    <button type="button" class="link object" title=${key} @click=${() => actions.open(key)}>${key}</button>
    <div class="changes">
      ${shown.map((change) => line(change, secret(change) && !revealed))}
      ${event.type === "MODIFIED" && !changes.length ? html`<span class="absent">Only its version changed.</span>` : nothing}
      ${expanded && changes.length > shown.length ? html`<div class="absent">${rest} more are not shown.</div>` : nothing}
      ${long ? link("expanded", expanded ? "Show fewer" : `Show ${rest} more`) : nothing}
      ${shown.some(secret) ? link("revealed", revealed ? "Hide values" : "Reveal values") : nothing}
    </div>
  </li>`;
}
