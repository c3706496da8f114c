import { css } from "lit";

export const tableStyles = css`
  :host {
    display: flex;
    flex-direction: column;
    box-sizing: border-box;
    width: 100%;
    height: 30rem;
    overflow: hidden;
    border: 1px solid var(--_border);
    border-radius: 8px;
    container-type: inline-size;
    text-align: start;
    --_row: var(--kubetide-row-height, 32px);
  }
  :host([hidden]) { display: none; }
  .main { position: relative; display: flex; flex: 1 1 auto; flex-direction: column; min-height: 0; }
  .bare { flex-basis: 14rem; }
  /* The maximum keeps the list virtual where a page lets the element grow with its content. */
  .scroller { flex: 1 1 auto; min-height: 0; max-height: 100vh; overflow: auto; overflow-anchor: none; }
  .scroller:focus-visible { outline-color: transparent; }
  .scroller:focus-visible .head { box-shadow: inset 0 2px var(--_accent); }
  .body { contain: strict; }
  .head, .row { display: grid; grid-template-columns: var(--columns); height: var(--_row); }
  .head {
    position: sticky;
    top: 0;
    z-index: 1;
    border-bottom: 1px solid var(--_border);
    background: var(--_raised);
  }
  .head button {
    width: 100%;
    height: 100%;
    min-height: 0;
    overflow: hidden;
    border: 0;
    border-radius: 0;
    background: none;
    font-size: 0.85em;
    font-weight: 600;
    letter-spacing: 0.04em;
    text-align: start;
    text-overflow: ellipsis;
    text-transform: uppercase;
    color: var(--_muted);
    outline-offset: -2px;
  }
  .head button:hover, .head [aria-sort] button { color: var(--_text); }
  .head [aria-sort] button::after { content: " ↑" / ""; color: var(--_accent); }
  .head [aria-sort="descending"] button::after { content: " ↓" / ""; }
  .head > :first-child button, .row > :first-child { padding-left: 14px; }
  .marked .head > :first-child button { padding-left: 32px; }

  .row {
    contain: strict;
    border-bottom: 1px solid color-mix(in srgb, var(--_border) 55%, transparent);
    line-height: calc(var(--_row) - 1px);
    cursor: pointer;
  }
  .row > div { min-width: 0; padding: 0 10px; overflow: clip; text-overflow: ellipsis; white-space: pre; }
  .name { font-weight: 500; }
  .none, .row.done { color: var(--_muted); }
  .row.failing { background: color-mix(in srgb, var(--_failing) 7%, var(--_bg)); }
  .row:is(.failing, .waiting) .verdict { color: var(--_tone); font-weight: 600; }
  .row:hover { background: var(--_hover); }
  .row[aria-selected="true"] { background: var(--_chosen); box-shadow: inset 3px 0 var(--_accent); }
  .scroller:focus-visible .active { outline: 2px solid var(--_accent); outline-offset: -2px; }

  @container (max-width: 560px) {
    .tally > :not(:first-child) { display: none; }
  }
  @media (forced-colors: active) {
    .row[aria-selected="true"] { outline: 2px dashed Highlight; outline-offset: -2px; }
  }
`;
