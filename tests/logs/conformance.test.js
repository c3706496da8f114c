// The model node against what a real one answered. To record that again:
//     KUBETIDE_RECORD=1 npm test -- tests/logs/node.slow.test.js
import assert from "node:assert/strict";
import { test } from "node:test";
import { loadRequests } from "../support/node/recordings.js";
import { essence, modelAnswers, RECORDING } from "./conformance.js";

test("the model node answers as a real one did", () => {
  assert.deepEqual(modelAnswers(), loadRequests(RECORDING).map(essence));
});
