import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import type { Entry } from "../lib/index.js";
import type { KubetideColumn } from "../ui/column-types.js";
import { ask } from "../ui/columns.js";
import { textWidth } from "./canvas.js";
import type { Room } from "./sizer.js";

/** The share of a cut cell that shows the end of its text. */
const TAIL_SHARE = 0.45;

/** Judged by the browser's own parser, which sees through letter case, spaces and control characters. */
function safeUrl(href: unknown): string | undefined {
  if (!href) return undefined;
  const url = String(href);
  const link = document.createElement("a");
  link.href = url;
  // A relative URL takes the scheme of the page, whichever that is.
  const relative = link.protocol === location.protocol && !/^[^/?#]*:/.test(url);
  return relative || link.protocol === "http:" || link.protocol === "https:" ? url : undefined;
}

/** Names often differ only at their ends, so a word that is too long loses its middle. */
function split(text: string, room: Room | undefined): TemplateResult | undefined {
  if (!room || text.length < 8 || text.includes(" ")) return undefined;
  // A browser may round each letter up by half a pixel.
  const widthOfLast = (count: number): number => textWidth(text.slice(-count), room.font) + count / 2;
  const whole = widthOfLast(text.length);
  if (whole <= room.width) return undefined;
  const most = room.width * TAIL_SHARE;
  let tail = Math.ceil((text.length * most) / whole);
  while (tail > 1 && widthOfLast(tail - 1) > most) tail--;
  const style = `--_tail:${Math.ceil(widthOfLast(tail))}px`;
  // Inline blocks, unlike flex items, are copied as one word.
  return html`<span .style=${style}>${text.slice(0, -tail)}</span><span>${text.slice(-tail)}</span>`;
}

/** Only a node is taken as more than text. */
function rendered(render: NonNullable<KubetideColumn["render"]>, entry: Entry): unknown {
  const result: unknown = ask(render, entry);
  if (result instanceof Node) return result;
  return result === null || result === undefined || result === false ? "" : String(result);
}

/** Bare text where that will do, since a scroll draws hundreds of cells. Otherwise one element. */
export function cellContent(
  entry: Entry,
  text: string,
  column: KubetideColumn | undefined,
  room: Room | undefined,
): TemplateResult | string {
  const { render, href } = column ?? {};
  const halves = render ? undefined : split(text, room);
  if (!render && !href && !halves) return text;
  // Not drawn again as times tick, or a button would be replaced under the pointer.
  const content = render ? guard([entry, column], () => rendered(render, entry)) : (halves ?? text);
  const kind = render ? "drawn" : halves ? "split" : nothing;
  const url = href && (render || text) ? safeUrl(ask(href, entry)) : undefined;
  return url
    ? html`<a part="link" class=${kind} href=${url} aria-label=${halves ? text : nothing}>${content}</a>`
    : html`<span class=${kind}>${content}</span>`;
}
