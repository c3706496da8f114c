import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { formatCount, formatTime } from "../../ui/freshness.js";
import { containersOf } from "../containers.js";
import { byImportance, diff, type FieldChange, formatPath } from "../diff.js";
import { HIDDEN, isSecret, isSecretPath } from "../secrets.js";
import { type Excerpt, excerpts, printValues } from "./excerpts.js";
import type { Moment, Verb } from "./recorder.js";

/** How one moment is shown. */
interface Display {
  readonly changes: readonly FieldChange[];
  expanded: boolean;
  revealed: boolean;
  whole: boolean;
}

export interface MomentActions {
  open(key: string): void;
  /** The user has changed how a moment is shown. */
  toggled(): void;
}

const BRIEF = 3;
const MAX_EXPANDED = 500;
const VERBS: Readonly<Record<Verb, readonly [label: string, note?: string]>> = {
  added: ["Added"],
  changed: ["Changed"],
  deleted: ["Deleted"],
  entered: ["Entered", "It now matches the selector."],
  left: ["Left", "It still exists, and no longer matches the selector."],
  "left or deleted": ["Left", "It no longer matches the selector, or is gone."],
};

const displays = new WeakMap<Moment, Display>();

/** Worked out when the moment is first shown, since most never are. */
function displayOf(moment: Moment): Display {
  const { event } = moment;
  const display = displays.get(moment) ?? {
    changes: event.type === "MODIFIED" ? diff(event.previous, event.object).sort(byImportance) : [],
    expanded: false,
    revealed: false,
    whole: false,
  };
  displays.set(moment, display);
  return display;
}

function linesOf(change: FieldChange, hide: boolean, whole: boolean): Excerpt[] {
  if (!hide && !whole) return excerpts(change);
  const [from, to] = printValues(change).map((text) => (hide && text !== undefined ? HIDDEN : text));
  return [{ from, to, partial: false }];
}

function drawLine({ path }: FieldChange, { from, to, line }: Excerpt): TemplateResult {
  const absent = html`<span class="absent">none</span>`;
  return html`<div class="change">
    <span class="path">${formatPath(path)}${line ? `, line ${line}` : ""}</span>
    ${from === undefined ? absent : html`<del>${from}</del>`} →
    ${to === undefined ? absent : html`<ins>${to}</ins>`}
  </div>`;
}

/** A rollout changes no pod's image: it adds and deletes pods. So those entries name theirs. */
function drawImages({ event }: Moment): TemplateResult[] {
  const containers = event.type === "MODIFIED" ? [] : containersOf(event.object);
  return containers
    .filter(({ image }) => typeof image === "string")
    .map(
      ({ name, image }) =>
        html`<div class="change"><span class="path">image of ${name}:</span> ${image}</div>`,
    );
}

function draw(moment: Moment, display: Display, actions: MomentActions): TemplateResult {
  const { event, key, verb } = moment;
  const { changes, expanded, revealed, whole } = display;
  const secret = ({ path }: FieldChange): boolean => isSecret(event.object) && isSecretPath(path);
  const lines = changes.flatMap((change) =>
    linesOf(change, secret(change) && !revealed, whole).map((excerpt) => ({ change, excerpt })),
  );
  // A link to one more line would take as much room as the line.
  const long = lines.length > BRIEF + 1;
  const shown = lines.slice(0, long && !expanded ? BRIEF : MAX_EXPANDED);
  const rest = formatCount(lines.length - shown.length);
  const toggle = (flag: "expanded" | "revealed" | "whole", on: string, off: string): TemplateResult => {
    const flip = (): void => {
      display[flag] = !display[flag];
      actions.toggled();
    };
    return html`<button type="button" class="link" @click=${flip}>${display[flag] ? off : on}</button>`;
  };
  const [label, note] = VERBS[verb];
  const notes = [
    note,
    verb === "changed" && !changes.length && "Only its version changed.",
    moment.whileAway && "This happened while you were looking elsewhere.",
    expanded && lines.length > shown.length && `${rest} more are not shown.`,
  ].filter(Boolean);
  const partial = whole || shown.some(({ excerpt }) => excerpt.partial);
  return html`<li>
    <time>${formatTime(moment.time)}</time>
    <span class="verb ${label.toLowerCase()}">${label}</span>
    <button type="button" class="link object" title=${key} @click=${() => actions.open(key)}>${key}</button>
    <div class="changes">
      ${shown.map(({ change, excerpt }) => drawLine(change, excerpt))}
      ${notes.length ? html`<div class="absent">${notes.join(" ")}</div>` : nothing}
      ${drawImages(moment)}
      ${long ? toggle("expanded", `Show ${rest} more`, "Show fewer") : nothing}
      ${partial ? toggle("whole", "Show whole values", "Show only the edits") : nothing}
      ${shown.some(({ change }) => secret(change)) ? toggle("revealed", "Reveal values", "Hide values") : nothing}
    </div>
  </li>`;
}

export function timelineItem(moment: Moment, actions: MomentActions): unknown {
  const display = displayOf(moment);
  const inputs = [moment.verb, display.expanded, display.revealed, display.whole];
  return guard(inputs, () => draw(moment, display, actions));
}
