// The current Jest, in a copy of examples/react that has the tarball and the example's locked packages.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { before, test } from "node:test";
import { root, temporaryFolder, tool } from "../support/processes.js";
import { runJest, testJest } from "./jest.js";
import { pack, run } from "./project.js";

let project;
before(async () => {
  project = temporaryFolder();
  const filter = (path) => basename(path) !== "node_modules";
  cpSync(join(root, "examples/react"), project, { recursive: true, filter });
  const flags = ["--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"];
  await run(project, "npm", ["install", ...flags, `kubetide@file:${(await pack()).path}`]);
});

testJest(() => project);

test("the React example passes its own tests", async () => {
  assert.equal((await runJest(project, ["src/"])).numPassedTests, 4);
});

test("the React example has no type error", async () => {
  assert.match(await run(project, tool("tsc"), ["--listFiles"]), /App\.test\.tsx/);
});

test("outside Jest, require and import give the same copy, in Node and in a bundle", async () => {
  const script =
    'import("kubetide").then(({ connect }) => console.log(connect === require("kubetide").connect))';
  writeFileSync(join(project, "both.cjs"), script);
  await run(project, tool("esbuild"), ["both.cjs", "--bundle", "--outfile=bundled.cjs"]);
  for (const file of ["both.cjs", "bundled.cjs"])
    assert.equal(await run(project, process.execPath, [file]), "true\n");
});
