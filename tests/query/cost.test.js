import assert from "node:assert/strict";
import { test } from "node:test";
import { windowOf } from "kubetide/query";
import { stepsOf } from "../support/steps.js";
import { pod, serverFor } from "../testing/setup.js";

const onNode = (i, nodeName) => pod(`pod-${i}`, {}, { spec: { nodeName } });

/** The fewest steps that one change takes, of several: a timer can only add to them. */
async function stepsForOneChange(t, size) {
  const server = await serverFor(t);
  for (let i = 0; i < size; i++) server.apply(onNode(i, `node-${i % 50}`));
  const table = windowOf(server.connect().watch("pods"), { sort: "spec.nodeName", search: "pod", limit: 20 });
  table.subscribe(() => {});
  await table.ready;
  await server.settled();
  const counts = [];
  for (let i = 0; i < 5; i++) {
    const change = () => server.apply(onNode(size + i, "a")) && server.settled();
    counts.push(await stepsOf(change));
    assert.deepEqual([table.total, table.rows[i].name], [size + i + 1, `pod-${size + i}`]);
  }
  server.close();
  return Math.min(...counts);
}

test("a change costs a window about as much among 5,000 objects as among 100", async (t) => {
  const [few, many] = [await stepsForOneChange(t, 100), await stepsForOneChange(t, 5000)];
  assert.ok(many < 1.5 * few, `${few} steps, and then ${many}`);
});
