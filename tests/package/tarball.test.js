import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { publint } from "publint";
import { root, tool } from "../support/processes.js";
import { createProject, linkDependency, pack, run } from "./project.js";

let tarball;
let project;

before(async () => {
  tarball = await pack();
  project = await createProject("types", ["--offline", "--ignore-scripts", tarball.path]);
  linkDependency(project, "kubernetes-types");
});

test("the tarball holds the built package and the licences, and needs nothing else", () => {
  assert.deepEqual(tarball.files.filter((path) => !path.startsWith("dist/")).sort(), [
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "README.md",
    "index.html",
    "package.json",
  ]);
  const installed = (path) => readFileSync(join(project, "node_modules/kubetide", path), "utf8");
  const { dependencies, scripts } = JSON.parse(installed("package.json"));
  assert.deepEqual(
    [dependencies, Object.keys(scripts).filter((name) => name.endsWith("install"))],
    [undefined, []],
  );
  for (const bundled of ["lit-html", "serde_json"])
    assert.match(installed("dist/NOTICES.txt"), new RegExp(bundled));
});

test("no published file holds a path of the machine that built it", () => {
  const leaks = tarball.files.filter((path) => {
    const bytes = readFileSync(join(project, "node_modules/kubetide", path));
    return bytes.includes(root) || bytes.includes("/registry/src/");
  });
  assert.deepEqual(leaks, []);
});

test("publint has nothing to warn of", async () => {
  const { messages } = await publint({
    pkgDir: join(project, "node_modules/kubetide"),
    pack: false,
    level: "warning",
  });
  assert.deepEqual(messages, []);
});

test("attw finds the types of every entry, in every mode of resolution", async () => {
  // Only Jest loads kubetide/jest, by its name.
  const args = [tarball.path, "--exclude-entrypoints", "kubetide.wasm", "jest", "--format=ascii"];
  assert.match(await run(project, tool("attw"), args), /kubetide\/testing/);
});

for (const [module, resolution] of [
  ["preserve", "bundler"],
  ["node16", "node16"],
]) {
  test(`the types resolve under ${resolution} and fit kubernetes-types`, async () => {
    // The oldest libraries that a user is likely to have, no Node types, and our declarations checked too.
    const strict = ["--strict", "--exactOptionalPropertyTypes", "--noEmit", "--target", "es2022"];
    const args = [...strict, "--module", module, "--moduleResolution", resolution, "app.ts"];
    assert.equal(await run(project, tool("tsc"), args), "");
  });
}
