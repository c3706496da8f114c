// A scenario is the bytes that a server would send, and the state in which they must leave a client:
// - `pages`: the first state as a list, a page to a line, which is how kubetide asks for it
// - `lines`: the same as a streaming list, which is quicker for a client that has only JSON.parse
// - `later`: the events that follow
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { pickSelected } from "../page/contenders.js";
import { PAGE_SIZE } from "../page/source.js";
import { Fleet } from "./fleet.js";
import { COLUMNS } from "./pod.js";
import { createRandom } from "./random.js";

const event = (type, json) => `{"type":"${type}","object":${json}}\n`;

function streamingList(fleet) {
  const annotations = { "k8s.io/initial-events-end": "true" };
  const metadata = { resourceVersion: String(fleet.resourceVersion), annotations };
  const end = event("BOOKMARK", JSON.stringify({ kind: "Pod", apiVersion: "v1", metadata }));
  return Buffer.concat([
    ...fleet.pods.map((pod) => Buffer.from(event("ADDED", fleet.print(pod)))),
    Buffer.from(end),
  ]);
}

/** Joins Tables of one row each. All arguments are JSON. */
export function tablePage(metadata, tables) {
  const rows = tables.map((text) => text.slice(text.indexOf('"rows":[') + 8, -2));
  const head = `"kind":"Table","apiVersion":"meta.k8s.io/v1","metadata":${metadata}`;
  return `{${head},"columnDefinitions":${JSON.stringify(COLUMNS)},"rows":[${rows}]}\n`;
}

/** `print` gives an object, or a Table of one row. The token of each page is its number. */
function pagedList(fleet, { form, print = (pod) => fleet.print(pod, form), pageSize = PAGE_SIZE } = {}) {
  const count = Math.ceil(fleet.pods.length / pageSize);
  const page = (index) => {
    const token = index + 1 < count ? String(index + 1) : undefined;
    const metadata = JSON.stringify({ resourceVersion: String(fleet.resourceVersion), continue: token });
    const texts = fleet.pods.slice(index * pageSize, (index + 1) * pageSize).map(print);
    if (form !== "table") {
      const items = texts.map((text) => text.replace('{"kind":"Pod","apiVersion":"v1",', "{"));
      return `{"kind":"PodList","apiVersion":"v1","metadata":${metadata},"items":[${items}]}\n`;
    }
    return tablePage(metadata, texts);
  };
  return Buffer.concat(Array.from({ length: count }, (_, index) => Buffer.from(page(index))));
}

const changes = (fleet, count, form) =>
  Buffer.concat(
    Array.from({ length: count }, () => Buffer.from(event("MODIFIED", fleet.print(fleet.change(), form)))),
  );

/** Every object's identity is checked, and with `print` the whole of one in a hundred. */
export function expectation(pods, print) {
  const lines = pods.map((pod) => `${pod.namespace}/${pod.name} ${pod.uid} ${pod.resourceVersion}`);
  const objects = pods.filter((_, index) => print && index % 100 === 0).map((pod) => JSON.parse(print(pod)));
  for (const object of objects) delete object.metadata.managedFields;
  const identities = createHash("sha256").update(lines.sort().join("\n")).digest("hex");
  return {
    samples: objects.map(({ metadata }) => [metadata.name, metadata.namespace]),
    check(state, select) {
      assert.equal(state.identities, identities, "the cache holds other objects than the server sent");
      assert.deepEqual(JSON.parse(state.objects), select ? objects.map(pickSelected) : objects);
    },
  };
}

const outcome = (fleet) => expectation(fleet.pods, (pod) => fleet.print(pod));

export function sync(size, mix) {
  const fleet = new Fleet(size, mix);
  return { pages: pagedList(fleet), lines: streamingList(fleet), ...outcome(fleet) };
}

export const churn = (size, count, form) => churnOf(new Fleet(size), count, form);

/** It leaves the fleet as it is after the changes. */
export function churnOf(fleet, count, form) {
  const first = { pages: pagedList(fleet, { form }), lines: form ? undefined : streamingList(fleet) };
  return { ...first, later: changes(fleet, count, form), count, ...outcome(fleet) };
}

/** A second full state, in which one pod in a hundred has changed. */
export function relist(size) {
  const fleet = new Fleet(size);
  const pages = pagedList(fleet);
  const changed = new Set(Array.from({ length: size / 100 }, () => fleet.change()));
  return { pages, later: pagedList(fleet), count: changed.size, ...outcome(fleet) };
}

/** One pod, grown to `bytes` by annotations that do not repeat. */
export function giant(bytes) {
  const fleet = new Fleet(1);
  const random = createRandom(2);
  const object = JSON.parse(fleet.print(fleet.pods[0]));
  const entries = Array.from({ length: bytes / 256 }, () => [
    `example.com/${random.hex(16)}`,
    random.hex(222),
  ]);
  object.metadata.annotations = Object.fromEntries(entries);
  const json = JSON.stringify(object);
  return { pages: pagedList(fleet, { print: () => json }), ...expectation(fleet.pods, () => json) };
}

/** The pods in pages, and as `list` in one piece, for a client that asks for no pages. */
export function pagedOrWhole(size) {
  const fleet = new Fleet(size);
  return { pages: pagedList(fleet), list: pagedList(fleet, { pageSize: size }), ...outcome(fleet) };
}
