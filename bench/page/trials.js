// One trial is one contender doing one piece of work, in a page of its own.
import { connect } from "kubetide";
import { drain, finalState, keepLines, kubetide, plain, wholeList } from "./contenders.js";
import { heldBytes, load, longestTask, nextTask, timed } from "./probes.js";
import { Source } from "./source.js";

export { readLogs } from "./logs.js";
export { query } from "./query.js";
export { widget } from "./widget.js";

/** It is loaded on demand, since it brings React. */
export const reactTable = async (options) => (await import("./window.js")).reactTable(options);

const start = (who, source, options) =>
  ({ plain, keepLines, kubetide })[who]({ connect, url: location.origin, fetch: source.fetch, ...options });
const floorOf = async (lines) =>
  drain(await new Source({ lines }).fetch("/api/v1/pods?watch=1&sendInitialEvents=true"), lines.length);

/** The first state, in the form that `who` asks for. */
async function firstState(who) {
  const part = who === "kubetide" ? "pages" : "lines";
  return { [part]: await load(part) };
}

/** An `onChange` that reads each object, and a promise that `count` of them were read. */
function counter(count) {
  const { promise, resolve } = Promise.withResolvers();
  let left = count;
  const onChange = (object) => {
    if (object.status.containerStatuses[0].restartCount > 0 && --left === 0) resolve();
  };
  return { onChange, done: promise };
}

/** From `connect`, wasm start included, until `read` objects are in hand. `warm` leaves fixed costs out. */
export async function sync({ who, select, read, chunkBytes, warm, samples }) {
  const state = await firstState(who);
  const source = new Source(state, chunkBytes);
  if (warm) {
    const client = start(who, new Source({ pages: await load("warm") }));
    await client.ready;
    client.read(1);
    client.watch.stop();
  }
  const before = await heldBytes();
  if (who === "floor") return { ms: await timed(() => floorOf(state.lines)) };
  const result = {};
  let client;
  result.longest = await longestTask(async () => {
    result.ms = await timed(async () => {
      client = start(who, source, { select });
      await client.ready;
      globalThis.onScreen = client.read(read);
    });
  });
  result.bytes = (await heldBytes(who === "kubetide")) - before;
  // Keeps the scenario's bytes alive, so that they are in both readings of memory.
  globalThis.source = source;
  return { ...result, state: await finalState(client, samples) };
}

export async function changes({ who, count, overMs, samples }) {
  const [first, later] = [await firstState(who), await load("later")];
  if (who === "floor") return { ms: await timed(() => floorOf(later)) };
  const source = new Source(first);
  const { onChange, done } = counter(count);
  const client = start(who, source, { onChange });
  await client.ready;
  await heldBytes();
  const result = {};
  result.longest = await longestTask(async () => {
    result.ms = await timed(() => {
      source.send(later, overMs);
      return done;
    });
  });
  return { ...result, state: await finalState(client, samples) };
}

export async function relist({ count, samples }) {
  globalThis.parts = [await load("pages"), await load("later")];
  const [pages, later] = globalThis.parts;
  const source = new Source({ pages });
  const before = await heldBytes();
  const { onChange, done } = counter(count);
  const client = start("kubetide", source, { onChange });
  await client.ready;
  globalThis.onScreen = client.read(50);
  const readings = [];
  const measure = async () => readings.push((await heldBytes(true)) - before);
  await measure();
  source.expire(later, measure);
  await done;
  while (client.watch.status.state !== "live") await nextTask(10);
  globalThis.onScreen = client.read(50);
  await measure();
  return { held: readings[0], peak: Math.max(...readings), state: await finalState(client, samples) };
}

/** Against whatever is behind this page's origin, by the browser's own `fetch`. */
export async function link({ who, options, accept, query, samples }) {
  const began = performance.now();
  let firstRow;
  const onAdded = () => {
    firstRow ??= performance.now() - began;
  };
  // Without `pretty=false` a browser gets the list indented, which would flatter kubetide.
  const list = () => fetch(`/api/v1/pods?pretty=false${query}`, { headers: { accept }, cache: "no-store" });
  if (who === "floor") {
    await drain(await list(), Number.POSITIVE_INFINITY, onAdded);
    return { firstRow, ms: performance.now() - began };
  }
  const client = who === "fetch" ? wholeList(list) : kubetide({ connect, options, onFirstAdded: onAdded });
  await client.ready;
  client.read(50);
  onAdded();
  return { firstRow, ms: performance.now() - began, state: await finalState(client, samples) };
}
