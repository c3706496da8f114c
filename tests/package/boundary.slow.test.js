// It compiles a changed copy of the core, which takes a minute.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, temporaryFolder } from "../support/processes.js";
import { run } from "./project.js";

/** A copy of the checkout, in which only what a test changes is built again. */
async function copyCheckout() {
  const copy = temporaryFolder();
  const tracked = (await run(root, "git", ["ls-files", "-z"])).split("\0").filter(Boolean);
  for (const path of [...tracked, "build/server", "build/stamps"])
    if (existsSync(join(root, path))) cpSync(join(root, path), join(copy, path), { recursive: true });
  symlinkSync(join(root, "node_modules"), join(copy, "node_modules"));
  return copy;
}

test("the build fails if Rust renames a setting, a callback or a value that TypeScript uses", async () => {
  const copy = await copyCheckout();
  const rename = (file, from, to) => {
    const path = join(copy, "src/bindings", file);
    writeFileSync(path, readFileSync(path, "utf8").replaceAll(from, to));
  };
  rename("config.rs", "as resyncMs", "as relistMs");
  rename("host.rs", "fn note(", "fn remark(");
  rename("core.rs", "host.note(", "host.remark(");
  rename("host.rs", '"failure"', '"breakage"');

  const failure = await run(copy, process.execPath, ["scripts/build.js"]).then(
    () => "it passed",
    (error) => error.message,
  );
  assert.match(failure, /feed\.ts.*'resyncMs'/);
  assert.match(failure, /source\.ts.*'note'/);
  assert.match(failure, /request\.ts.*"failure"/);
});
