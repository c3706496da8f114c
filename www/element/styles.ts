import { css } from "lit";

export const tableStyles = css`
  :host {
    display: flex;
    flex-direction: column;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    box-sizing: border-box;
    width: 100%;
    height: 30rem;
    overflow: hidden;
    border: 1px solid var(--_border);
    border-radius: 8px;
    text-align: start;
    --_row: var(--kubetide-row-height, 32px);
  }
  :host([hidden]) { display: none; }
  /* The layout is this box's, since a page may give the host any display. */
  .frame { display: flex; flex: 1 1 auto; flex-direction: column; min-width: 0; height: 100%; min-height: 100%; max-height: inherit; }
  .frame[data-scheme] { color: var(--_text); background: var(--_bg); }
  .frame[data-scheme="light"] { color-scheme: light; }
  .frame[data-scheme="dark"] { color-scheme: dark; }
  /* Where the page asks the content for a width, this box alone answers, so that rows never move the page. */
  .frame::before { content: ""; display: grid; grid-template-columns: minmax(14rem, 50rem); }
  .frame > * { container-type: inline-size; }
  .main { position: relative; display: flex; flex: 1 1 auto; flex-direction: column; min-height: 0; }
  .main { scrollbar-color: color-mix(in srgb, var(--_muted) 60%, var(--_bg)) var(--_raised); }
  .messages { flex: none; }
  .bare { flex-basis: 14rem; }
  /* The maximum keeps the list virtual where a page lets the element grow with its content. */
  .scroller { flex: 1 1 auto; min-height: 0; max-height: 100vh; overflow: auto; overflow-anchor: none; scroll-padding-top: var(--_row); }
  .scroller:focus-visible { outline-color: transparent; }
  .scroller:focus-visible .head { box-shadow: inset 0 2px var(--_accent); }
  .body { contain: strict; }
  [role="rowgroup"] { width: max-content; min-width: 100%; }
  /* The cells' widths and order come from sizer.ts. */
  .head, .rows > .row { display: flex; height: var(--_row); padding-left: 4px; line-height: calc(var(--_row) - 1px); }
  .marked :is(.head, .rows > .row) { padding-left: 22px; }
  [role="columnheader"], [role="gridcell"] { flex: none; padding: 0 10px; overflow: clip; text-overflow: ellipsis; white-space: pre; }
  .head {
    position: sticky;
    top: 0;
    z-index: 1;
    border-bottom: 1px solid var(--_border);
    background: var(--_raised);
  }
  [role="columnheader"] {
    position: relative;
    font-size: 0.85em;
    font-weight: 600;
    letter-spacing: 0.04em;
    text-transform: uppercase;
    color: var(--_muted);
  }
  .head button { all: unset; cursor: pointer; }
  .head button::before { content: ""; position: absolute; inset: 0; }
  .head button:focus-visible::before { outline: 2px solid var(--_accent); outline-offset: -2px; }
  .head button:hover, .head [aria-sort] { color: var(--_text); }
  .head [aria-sort] button::after { content: " ↑" / ""; color: var(--_accent); }
  .head [aria-sort="descending"] button::after { content: " ↓" / ""; }
  /* The signs that there are more columns to the right. */
  .more .head::after {
    content: "›" / "";
    position: sticky;
    right: 0;
    flex: none;
    order: 999;
    width: 20px;
    margin-left: -20px;
    font-size: 1.4em;
    text-align: center;
    background: var(--_raised);
  }
  .more::after {
    content: "";
    position: absolute;
    inset: 0 0 0 auto;
    width: 28px;
    background: linear-gradient(to left, color-mix(in srgb, var(--_text) 14%, transparent), transparent);
    pointer-events: none;
  }
  .unseen { position: absolute; clip-path: inset(50%); }

  .rows > .row {
    contain: strict;
    border-bottom: 1px solid color-mix(in srgb, var(--_border) 55%, transparent);
    cursor: pointer;
  }
  .row .mark { position: absolute; top: calc(50% - 5px); left: 14px; }
  .row a { color: var(--_accent); text-decoration: none; outline-offset: 1px; }
  .row a:hover { text-decoration: underline; }
  .split > span { display: inline-block; text-decoration: inherit; vertical-align: top; }
  .split > :first-child { max-width: calc(100% - var(--_tail)); overflow: hidden; text-overflow: ellipsis; }
  .drawn { display: inline-flex; gap: 6px; align-items: center; width: max-content; height: 100%; vertical-align: top; }
  .drawn :where(button, input, select) { min-height: 24px; line-height: normal; }
  .none, .row.done { color: var(--_muted); }
  .row.failing { background: color-mix(in srgb, var(--_failing) 7%, var(--_bg)); }
  .row:is(.failing, .waiting) .verdict { color: var(--_tone); font-weight: 600; }
  .rows > .row:hover { background: var(--_hover); }
  .rows > .row[aria-selected="true"] { background: var(--_chosen); box-shadow: inset 3px 0 var(--_accent); }
  .scroller:focus-visible .active { outline: 2px solid var(--_accent); outline-offset: -2px; }

  /* A banner takes few lines from the rows. Its whole text shows once it has the focus. */
  .banner { flex-wrap: nowrap; }
  .banner p { flex-basis: 0; min-width: 0; }
  .banner p:not(:focus) { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; overflow: hidden; }
  .short .banner { padding-block: 2px; }
  .short .banner p:not(:focus) { -webkit-line-clamp: 1; }
  .short .notice { gap: 6px; padding-block: 8px; }
  .short .notice > .icon { width: 20px; height: 20px; }
  .short .banner strong { display: inline; }

  @container (max-width: 560px) {
    .tally > :not(:first-child), .retry > span { display: none; }
  }
  @container (max-width: 320px) {
    .tally, .banner > .icon { display: none; }
  }
  @media (forced-colors: active) {
    .row[aria-selected="true"] { outline: 2px dashed Highlight; outline-offset: -2px; }
  }
`;
