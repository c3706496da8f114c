import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../support/processes.js";
import { importSource } from "../support/source.js";

const { errorText } = await importSource("www/ui/error-words.ts");
const { explain } = await importSource("www/lib/errors/words.ts");

const causes = [...readFileSync(join(root, "www/lib/errors/words.ts"), "utf8").matchAll(/case "([\w-]+)":/g)];
const faults = [
  ...causes.map(([, cause]) => ({ cause, httpStatus: 0, detail: "x" })),
  ...["api", "gateway"].flatMap((cause) =>
    [400, 401, 403, 404, 405, 418, 422, 429, 503].map((httpStatus) => ({
      cause,
      httpStatus,
      detail: "no way",
    })),
  ),
];
const errorOf = (fault) =>
  explain(
    fault,
    { resource: "pods", namespace: "", plural: "pods", hasListed: true },
    { url: "http://k8s" },
    true,
  );

test("a page's user is never told to set an option, and is told what the server said", () => {
  assert.ok(faults.filter((fault) => errorOf(fault).message.includes("`")).length > 20);
  for (const fault of faults) {
    const text = errorText(errorOf(fault));
    assert.doesNotMatch(text, /`|pollMs|labelSelector|undefined|^$/, JSON.stringify(fault));
    if (fault.cause === "api") assert.match(text, /no way/);
  }
});
