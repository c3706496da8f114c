import assert from "node:assert/strict";
import { test } from "node:test";
import { createRandom } from "../../bench/data/random.js";
import { importSource } from "../support/source.js";

const { SortedList } = await importSource("www/query/sorted-list.ts");

test("a sorted list agrees with an array as it grows and shrinks", () => {
  const { int, chance } = createRandom(1);
  const list = new SortedList((a, b) => a.key - b.key);
  const model = new Map();
  for (const [round, putOdds] of [1, 0.7, 0.02, 0.6, 0, 0, 0.5].entries()) {
    for (let step = 0; step < 12_000; step++) {
      const item = { key: round === 0 && step < 2000 ? step : int(0, 3000), step };
      const isPut = chance(putOdds);
      list[isPut ? "put" : "remove"](item);
      model[isPut ? "set" : "delete"](item.key, item);
    }
    const sorted = [...model.values()].sort((a, b) => a.key - b.key);
    const [from, key] = [int(0, sorted.length), int(0, 3000)];
    const isEven = (item) => item.key % 2 === 0;
    assert.equal(list.size, sorted.length);
    assert.deepEqual(list.slice(), sorted);
    assert.deepEqual(list.slice(from, from + 700), sorted.slice(from, from + 700));
    assert.deepEqual(list.filter(isEven).slice(), sorted.filter(isEven));
    assert.equal(list.position({ key }), sorted.filter((item) => item.key < key).length);
  }
});
