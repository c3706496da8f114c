// One React table, fed by `windowOf` or by a plain loop.
import { connect } from "kubetide";
import { useLive } from "kubetide/react";
import { createElement as h, memo, useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import { drain, pickSelected, readLines, SELECT, STREAMING_LIST } from "./contenders.js";
import { heldBytes, load, nextTask, timed } from "./probes.js";
import { Source } from "./source.js";

// With a static import, the page could not be bundled `--against` a build that lacks it.
const { windowOf } = await import("kubetide/query");

const ROWS = 50;
/** About one event, so that changes come one by one. */
const CHUNK_BYTES = 8192;

const restartsOf = (pod) => pod.status.containerStatuses.reduce((sum, each) => sum + each.restartCount, 0);

const Row = memo(({ pod }) => {
  const { metadata, spec, status } = pod;
  const cells = [metadata.namespace, metadata.name, status.phase, restartsOf(pod), spec.nodeName];
  return h("tr", null, ...cells.map((cell) => h("td", null, cell)));
});

const Table = memo(({ pods, total, search }) => {
  const rows = pods.map((pod) => h(Row, { key: pod.metadata.uid, pod }));
  return h("table", { title: search }, h("caption", null, total), h("tbody", null, rows));
});

/** Each gives a hook from a search to the table's rows. `total` is missing until all pods are in. */
const FEEDS = {
  kubetide(fetch, select) {
    const pods = connect({ fetch }).watch("pods", { select: select ? SELECT : undefined });
    const options = { sort: "status.containerStatuses.restartCount", descending: true, limit: ROWS };
    return (search) => {
      const table = useLive(() => windowOf(pods, options));
      const { rows, set } = table ?? {};
      useEffect(() => set?.({ search }), [set, search]);
      const objects = useMemo(() => rows?.map((row) => row.object) ?? [], [rows]);
      return { pods: objects, total: table?.ready ? table.total : undefined };
    };
  },

  /**
   * It works out each pod's rank and text once, and draws once a frame. It sorts the last order again, which
   * takes a nearly sorted array about one pass, and a keystroke only filters.
   */
  plain(fetch, select) {
    const byKey = new Map();
    let [order, version, isReady, isDue, notify] = [[], 0, false, false, () => {}];
    const draw = () => {
      order.sort((a, b) => b.rank - a.rank || a.place - b.place);
      [isDue, version] = [false, version + 1];
      notify();
    };
    const onLine = (line) => {
      const { type, object } = JSON.parse(line);
      if (type === "BOOKMARK") isReady = true;
      else {
        const key = `${object.metadata.namespace}/${object.metadata.name}`;
        if (!byKey.has(key)) byKey.set(key, order[order.push({ text: key, place: order.length }) - 1]);
        if (!select) delete object.metadata.managedFields;
        Object.assign(byKey.get(key), {
          rank: restartsOf(object),
          pod: select ? pickSelected(object) : object,
        });
      }
      if (isReady && !isDue) isDue = requestAnimationFrame(draw);
    };
    fetch(STREAMING_LIST, {}).then((response) => readLines(response.body, onLine));
    const subscribe = (listener) => {
      notify = listener;
      return () => {};
    };
    return (search) => {
      const drawn = useSyncExternalStore(subscribe, () => version);
      return useMemo(() => {
        const found = order.filter((row) => row.text.includes(search));
        return { pods: found.slice(0, ROWS).map((row) => row.pod), total: drawn ? found.length : undefined };
      }, [search, drawn]);
    };
  },
};

function App({ useRows, firstSearch }) {
  const [search, setSearch] = useState(firstSearch);
  const input = h("input", { value: search, onChange: (event) => setSearch(event.target.value) });
  return h("div", null, input, h(Table, { ...useRows(search), search }));
}

const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));

/** The main thread's time in each second, while the changes are read and thrown away. */
async function floor(overMs) {
  const later = await load("later");
  const source = new Source({}, CHUNK_BYTES);
  const response = await source.fetch("/api/v1/pods?watch=1");
  const began = await globalThis.mainThreadMs();
  source.send(later, overMs);
  await drain(response, later.length);
  return { busy: (1000 * ((await globalThis.mainThreadMs()) - began)) / overMs };
}

/** `answers` gives the total and the restart counts on screen for each search, the first of which holds during the changes. */
export async function reactTable({ who, select, overMs, answers }) {
  if (who === "floor") return floor(overMs);
  const part = who === "kubetide" ? "pages" : "lines";
  const [first, later] = [await load(part), await load("later")];
  // The scenario's bytes must be in both readings of memory.
  globalThis.parts = [first, later];
  const source = new Source({ [part]: first }, CHUNK_BYTES);
  const root = createRoot(document.body.appendChild(document.createElement("div")));
  const before = await heldBytes();

  root.render(h(App, { useRows: FEEDS[who](source.fetch, select), firstSearch: answers[0].search }));
  const text = (selector) => document.querySelector(selector)?.textContent;
  const shows = ({ search, total, restarts }) =>
    document.querySelector("table").title === search &&
    text("caption") === String(total) &&
    [...document.querySelectorAll("td:nth-child(4)")].map((cell) => cell.textContent).join() === restarts;
  while (!text("caption")) await nextTask(250);
  await heldBytes();

  const began = await globalThis.mainThreadMs();
  source.send(later, overMs);
  await nextTask(overMs);
  while (!shows(answers[0])) await nextTask(100);
  const busy = (1000 * ((await globalThis.mainThreadMs()) - began)) / overMs;
  const bytes = (await heldBytes(who === "kubetide")) - before;

  const input = document.querySelector("input");
  const keystrokes = [];
  for (const answer of answers.slice(1)) {
    const type = async () => {
      // React ignores an event whose value was set through the element's own property.
      Reflect.set(HTMLInputElement.prototype, "value", answer.search, input);
      input.dispatchEvent(new InputEvent("input", { bubbles: true }));
      do await nextFrame();
      while (!shows(answer));
      await nextTask();
    };
    await nextTask(100);
    keystrokes.push(await timed(type));
  }
  return { bytes, busy, keystroke: Math.max(...keystrokes) };
}
