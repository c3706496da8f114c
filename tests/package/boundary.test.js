// The types that Rust declares and TypeScript uses. This builds a changed copy of the core.
import assert from "node:assert/strict";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { copyTrackedFiles } from "../support/checkout.js";
import { root } from "../support/processes.js";
import { quickCargo, run } from "./project.js";

/** A copy of the checkout, in which only what a test changes is built again. */
function copyCheckout() {
  const copy = copyTrackedFiles();
  for (const path of ["build/server", "build/stamps"])
    cpSync(join(root, path), join(copy, path), { recursive: true });
  symlinkSync(join(root, "node_modules"), join(copy, "node_modules"));
  return copy;
}

test("the build fails if Rust renames a setting, a callback or a value that TypeScript uses", async () => {
  const copy = copyCheckout();
  const rename = (file, from, to) => {
    const path = join(copy, "src/bindings", file);
    const text = readFileSync(path, "utf8");
    assert.ok(text.includes(from), `${file} no longer holds ${from}: rename something else`);
    writeFileSync(path, text.replaceAll(from, to));
  };
  rename("config.rs", "as resyncMs", "as relistMs");
  rename("host.rs", "fn note(", "fn remark(");
  rename("core.rs", "host.note(", "host.remark(");
  rename("host.rs", '"failure"', '"breakage"');

  const failure = await run(copy, process.execPath, ["scripts/build.js"], quickCargo()).then(
    () => "it passed",
    (error) => error.message,
  );
  for (const name of ["'relistMs'", "'note'", '"failure"'])
    assert.match(failure, new RegExp(`^www/.*: error TS.*${name}`, "m"));
});
