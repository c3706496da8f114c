import { css } from "lit";

/** The colours, and the pieces that the dashboard draws too: marks, badges, banners, notices and controls. */
export const theme = css`
  :host, :root {
    color-scheme: light dark;
    --_bg: var(--kubetide-background, light-dark(#fff, #12161d));
    --_text: var(--kubetide-text, light-dark(#1b2330, #e3e8ef));
    --_muted: var(--kubetide-muted, light-dark(#556174, #9eaabb));
    --_border: var(--kubetide-border, light-dark(#dfe4eb, #29313d));
    --_accent: var(--kubetide-accent, light-dark(#0b63c5, #6cb2ff));
    --_ok: var(--kubetide-ok, light-dark(#13733f, #4cc585));
    --_waiting: var(--kubetide-waiting, light-dark(#8a5300, #efb74b));
    --_failing: var(--kubetide-failing, light-dark(#bb1f2c, #ff8a8a));
    --_raised: color-mix(in srgb, var(--_text) 3%, var(--_bg));
    --_hover: color-mix(in srgb, var(--_text) 6%, var(--_bg));
    --_chosen: color-mix(in srgb, var(--_accent) 12%, var(--_bg));
    --_flash: color-mix(in srgb, var(--_accent) 17%, var(--_bg));
    font: var(--kubetide-font, 13px/1.45 system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif);
    font-variant-numeric: tabular-nums;
    color: var(--_text);
    background: var(--_bg);
  }
  *, ::before, ::after { box-sizing: border-box; }
  :focus-visible { outline: 2px solid var(--_accent); outline-offset: -1px; }
  p { margin: 0; }
  button, input { font: inherit; color: inherit; }
  :where(button, input) {
    min-height: 28px;
    padding: 0 10px;
    border: 1px solid var(--_border);
    border-radius: 6px;
    background: var(--_bg);
  }
  :where(button) { cursor: pointer; white-space: nowrap; }
  :where(button:hover) { background: var(--_hover); }
  ::placeholder { color: var(--_muted); opacity: 1; }

  .icon {
    flex: none;
    width: 15px;
    height: 15px;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.5;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .ok, .live { --_tone: var(--_ok); }
  .done, .suspended, .unknown, .loading { --_tone: var(--_muted); }
  .waiting, .stale { --_tone: var(--_waiting); }
  .failing, .failed { --_tone: var(--_failing); }

  .mark {
    display: inline-block;
    flex: none;
    width: 10px;
    height: 10px;
    margin-right: 8px;
    vertical-align: -1px;
    background: var(--_tone);
    clip-path: circle(35%);
    forced-color-adjust: none;
  }
  .mark.done { clip-path: inset(38% 8%); }
  .mark.suspended { border: solid var(--_tone); border-width: 0 3.5px; background: none; clip-path: inset(6%); }
  .mark.unknown { border: 1.5px dotted var(--_tone); border-radius: 50%; background: none; clip-path: none; }
  .mark.waiting { clip-path: polygon(50% 4%, 100% 94%, 0 94%); }
  .mark.failing {
    clip-path: polygon(18% 0, 50% 32%, 82% 0, 100% 18%, 68% 50%, 100% 82%, 82% 100%, 50% 68%, 18% 100%, 0 82%, 32% 50%, 0 18%);
  }

  .toolbar {
    display: flex;
    flex: none;
    align-items: center;
    gap: 6px 14px;
    padding: 8px 12px;
    border-bottom: 1px solid var(--_border);
  }
  .search { position: relative; flex: 0 1 260px; min-width: 96px; }
  .search .icon { position: absolute; top: calc(50% - 7px); left: 9px; color: var(--_muted); }
  .search input { width: 100%; padding-left: 30px; }
  .tally { display: flex; gap: 14px; color: var(--_muted); white-space: nowrap; }
  .tally .mark { margin-right: 5px; }

  .badge {
    flex: none;
    margin-left: auto;
    padding: 2px 10px;
    border-radius: 99px;
    font-weight: 600;
    white-space: nowrap;
    color: var(--_tone);
    background: color-mix(in srgb, var(--_tone) 10%, var(--_bg));
  }
  .badge::before {
    content: "";
    display: inline-block;
    width: 8px;
    height: 8px;
    margin-right: 6px;
    border: 1.5px solid;
    border-radius: 50%;
  }
  .badge.live::before { background: currentColor; }
  .badge.loading::before { border-top-color: transparent; }
  .badge.loading::before, .busy > .icon { animation: spin 1s steps(12) infinite; }

  .banner {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px 10px;
    padding: 8px 12px;
    border-top: 2px solid var(--_waiting);
    background: color-mix(in srgb, light-dark(#ffb300, var(--_waiting)) 13%, var(--_bg));
  }
  .banner .icon, .banner strong { display: block; color: var(--_waiting); }
  .banner p { flex: 1 1 240px; overflow-wrap: anywhere; }
  .retry { display: flex; align-items: center; gap: 10px; white-space: nowrap; }
  .retry span { color: var(--_muted); }

  .notice {
    position: absolute;
    inset: 0;
    z-index: 2;
    display: flex;
    flex-direction: column;
    align-items: center;
    justify-content: safe center;
    gap: 10px;
    padding: 16px 24px;
    overflow: auto;
    overflow-wrap: anywhere;
    text-align: center;
    background: var(--_bg);
  }
  .notice > .icon { width: 32px; height: 32px; stroke-width: 1; color: var(--_muted); }
  .notice strong { font-size: 1.15em; }
  .notice p { max-width: 62ch; text-wrap: balance; color: var(--_muted); }

  /* Animations run in steps, since each step costs a paint. */
  @keyframes spin { to { rotate: 1turn; } }
  @keyframes flash0 { from, 25% { background: var(--_flash); } }
  @keyframes flash1 { from, 25% { background: var(--_flash); } }
  .flash0 { animation: flash0 1.5s steps(10); }
  .flash1 { animation: flash1 1.5s steps(10); }
  @media (prefers-reduced-motion: reduce) {
    .flash0, .flash1 { animation-timing-function: step-end; }
    .badge.loading::before, .busy > .icon { animation: none; }
  }
`;
