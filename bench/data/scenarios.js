// A scenario is the bytes of a watch, `first` and `later`, and the state in which they must leave a client.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { pickSelected } from "../page/contenders.js";
import { Fleet } from "./fleet.js";
import { COLUMNS } from "./pod.js";
import { createRandom } from "./random.js";

const event = (type, json) => `{"type":"${type}","object":${json}}\n`;

function endOfFirstState(resourceVersion, form) {
  const version = { resourceVersion: String(resourceVersion) };
  const metadata = { ...version, annotations: { "k8s.io/initial-events-end": "true" } };
  const meta = "meta.k8s.io/v1";
  const rows = [{ cells: [], object: { kind: "PartialObjectMetadata", apiVersion: meta, metadata } }];
  const object =
    form === "table"
      ? { kind: "Table", apiVersion: meta, metadata: version, columnDefinitions: null, rows }
      : { kind: "Pod", apiVersion: "v1", metadata };
  return event("BOOKMARK", JSON.stringify(object));
}

function firstState(fleet, form) {
  const lines = fleet.pods.map((pod, index) => {
    const line = event("ADDED", fleet.print(pod, form));
    const columns = `"columnDefinitions":${JSON.stringify(COLUMNS)}`;
    return Buffer.from(index === 0 ? line.replace('"columnDefinitions":null', columns) : line);
  });
  return Buffer.concat([...lines, Buffer.from(endOfFirstState(fleet.resourceVersion, form))]);
}

const changes = (fleet, count, form) =>
  Buffer.concat(
    Array.from({ length: count }, () => Buffer.from(event("MODIFIED", fleet.print(fleet.change(), form)))),
  );

/** Every object's identity is checked, and the whole of one in a hundred. */
export function expectation(pods, print) {
  const lines = pods.map((pod) => `${pod.namespace}/${pod.name} ${pod.uid} ${pod.resourceVersion}`);
  const objects = pods.filter((_, index) => index % 100 === 0).map((pod) => JSON.parse(print(pod)));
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

export function sync(size) {
  const fleet = new Fleet(size);
  return { first: firstState(fleet), ...outcome(fleet) };
}

export function churn(size, count, form) {
  const fleet = new Fleet(size);
  return { first: firstState(fleet, form), later: changes(fleet, count, form), count, ...outcome(fleet) };
}

/** A second full state, in which one pod in a hundred has changed. */
export function relist(size) {
  const fleet = new Fleet(size);
  const first = firstState(fleet);
  const changed = new Set(Array.from({ length: size / 100 }, () => fleet.change()));
  return { first, later: firstState(fleet), count: changed.size, ...outcome(fleet) };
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
  const first = Buffer.from(event("ADDED", json) + endOfFirstState(fleet.resourceVersion));
  return { first, ...expectation(fleet.pods, () => json) };
}

/** `sync`, and the same pods as one `list` reply, for a client that cannot take a streaming list. */
export function syncOrList(size) {
  const fleet = new Fleet(size);
  const head = `{"kind":"PodList","apiVersion":"v1","metadata":{"resourceVersion":"${fleet.resourceVersion}"}`;
  const items = fleet.pods.map((pod, index) =>
    Buffer.from(fleet.print(pod).replace('{"kind":"Pod","apiVersion":"v1",', index ? ",{" : "{")),
  );
  const list = Buffer.concat([Buffer.from(`${head},"items":[`), ...items, Buffer.from("]}\n")]);
  return { first: firstState(fleet), list, ...outcome(fleet) };
}
