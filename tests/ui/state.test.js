import assert from "node:assert/strict";
import { test } from "node:test";
import { importSource } from "../support/source.js";

const { readState, writeState } = await importSource("www/dashboard/state.ts");

test("a link to all namespaces opens on all, whatever default its maker and its reader have", () => {
  assert.equal(readState("", "team-a").namespace, "team-a");
  const all = readState("?filter=a%26b&wide=1");
  assert.equal(all.namespace, "");
  assert.deepEqual(readState(writeState(all), "team-a"), all);
});
