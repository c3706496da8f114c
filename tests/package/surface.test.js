import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { describeSurface, RECORD } from "./surface.js";

test("the public surface is as recorded (after a deliberate change: npm run surface)", async () => {
  assert.deepEqual((await describeSurface()).split("\n"), readFileSync(RECORD, "utf8").split("\n"));
});
