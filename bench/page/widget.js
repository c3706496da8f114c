import { connect } from "kubetide";
import { load, longestTask, nextTask, timed } from "./probes.js";
import { Source } from "./source.js";

const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));

async function painted(condition, what, wait = nextFrame) {
  const deadline = performance.now() + 240_000;
  do {
    if (performance.now() > deadline) {
      const text = document.querySelector("kubetide-table").shadowRoot.textContent.replace(/\s+/g, " ");
      throw new Error(`the widget never showed ${what}; it says: ${text.slice(0, 300)}`);
    }
    await wait();
  } while (!condition());
  // A task after the frame's callbacks runs once that frame is laid out and painted.
  await nextTask();
}

/** Scrolls for half of `overMs` while the changes flow, then types each pod name of `names` into the filter. */
export async function widget({ size, overMs, names }) {
  await import("kubetide/element");
  const source = new Source({ pages: await load("pages") });
  const later = await load("later");
  const table = document.createElement("kubetide-table");
  table.style.height = "700px";
  table.cluster = connect({ fetch: source.fetch });
  table.setAttribute("resource", "pods");
  document.body.append(table);
  const part = (name) => table.shadowRoot?.querySelector(`[part~="${name}"]`);
  const shows = (text) => part("scroller").textContent.includes(text);
  const complete = () =>
    part("scroller")?.scrollHeight > size * 16 && /\blive\b/i.test(table.shadowRoot.textContent);
  // Asking for every frame would slow the loading.
  await painted(complete, "every pod", () => nextTask(250));

  source.send(later, overMs);
  const longest = await longestTask(async () => {
    for (const end = performance.now() + overMs / 2; performance.now() < end; await nextFrame()) {
      part("scroller").scrollTop += 240;
    }
  });
  if (part("scroller").scrollTop === 0) throw new Error("the widget did not scroll");

  const type = (text) => {
    part("filter").value = text;
    part("filter").dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
  };
  const filters = [];
  for (const name of names) {
    if (shows(name)) throw new Error(`${name} is on screen before the filter asks for it`);
    filters.push(
      await timed(() => {
        type(name);
        return painted(() => shows(name), name);
      }),
    );
    type("");
    await painted(complete, "every pod again");
  }
  return { longest, filter: Math.max(...filters) };
}
