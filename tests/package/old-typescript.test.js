// The tarball's types under the oldest TypeScript that the manual names.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { root } from "../support/processes.js";
import { createProject, linkDependency, pack, run } from "./project.js";

/** The first that has `NoInfer`. */
const OLDEST = "5.4.2";

let project;
before(async () => {
  const packages = [(await pack()).path, `typescript@${OLDEST}`];
  project = await createProject("types", ["--prefer-offline", "--ignore-scripts", ...packages]);
  for (const name of ["kubernetes-types", "vue"]) linkDependency(project, name);
});

/** Imports every entry that has types, apart from `without`. */
function writeImports(file, without = []) {
  const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const paths = Object.keys(exports).filter((path) => exports[path].types && !without.includes(path));
  assert.ok(paths.length >= 9);
  const lines = paths.map((path, i) => `export * as entry${i} from "${path.replace(".", "kubetide")}";\n`);
  writeFileSync(join(project, file), lines.join(""));
  return file;
}

async function compile(flags, ...files) {
  const common = ["node_modules/typescript/bin/tsc", "--strict", "--noEmit", "--target", "es2021"];
  assert.equal(await run(project, process.execPath, [...common, ...flags.split(" "), ...files]), "");
}

test(`TypeScript ${OLDEST} accepts our declarations, with moduleResolution node`, () =>
  compile("--module es2022 --moduleResolution node", writeImports("own.ts", ["./vue"]), "app.ts"));

// Vue's own declarations need a newer TypeScript, so here no library is checked.
test("every entry has types with moduleResolution node, and kinds are exact", () =>
  compile("--module es2022 --moduleResolution node --skipLibCheck", writeImports("all.ts"), "kinds.ts"));

test("every entry has types in a CommonJS file, with moduleResolution node16", () =>
  compile("--module node16 --moduleResolution node16 --skipLibCheck", writeImports("all.cts")));
