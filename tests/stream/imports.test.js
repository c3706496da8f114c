// The modules of src/ import each other one way only.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { filesUnder } from "../../scripts/lib/files.js";
import { root } from "../support/processes.js";

/** These hold methods of the `Watcher` that their parent declares, so they and it are one module. */
const PARTS_OF_PARENT = ["evidence", "probing", "recovery", "replies", "requests", "timeouts"].map(
  (name) => `src/proto/watcher/${name}.rs`,
);
const PARENT = "mod";

/** The names that follow `prefix` in a file's code, alone or in a `{…}` group. */
function namesAfter(prefix, file) {
  const code = readFileSync(join(root, file), "utf8").replace(/\/\/.*|^ +use super::.*/gm, "");
  return [...code.matchAll(new RegExp(`\\b${prefix}(\\w+|\\{[^}]*\\})`, "g"))].flatMap(([, names]) =>
    names.match(/(?<!::)\b\w+/g),
  );
}

/** What each module in a folder imports of the others. A subfolder is one module. */
function importsIn(folder) {
  const modules = readdirSync(join(root, folder)).map((name) => name.replace(/\.rs$/, ""));
  const absolute = `${folder.replace("src", "crate").replaceAll("/", "::")}::`;
  const children = modules.filter((name) => ![PARENT, "lib"].includes(name));
  const imports = new Map([
    [PARENT, children.filter((name) => !PARTS_OF_PARENT.includes(`${folder}/${name}.rs`))],
  ]);
  for (const name of imports.get(PARENT)) {
    const own = [...filesUnder(`${folder}/${name}.rs`), ...filesUnder(`${folder}/${name}/mod.rs`)];
    const below = [...own, ...filesUnder(`${folder}/${name}`)];
    const used = [
      ...own.flatMap((file) => namesAfter("super::", file)),
      ...below.flatMap((file) => namesAfter(absolute, file)),
    ];
    // A name that is no module is one of the parent's.
    imports.set(
      name,
      used.map((other) => (children.includes(other) ? other : PARENT)).filter((other) => other !== name),
    );
  }
  return imports;
}

function findCircle(imports, path = [PARENT]) {
  for (const next of new Set(imports.get(path.at(-1)))) {
    const circle = path.includes(next)
      ? [...path.slice(path.indexOf(next)), next]
      : findCircle(imports, [...path, next]);
    if (circle) return circle;
  }
}

test("no modules of the crate import each other in a circle", () => {
  const folders = new Set(filesUnder("src").map((file) => file.replace(/\/[^/]*$/, "")));
  const circles = [...folders].flatMap((folder) => {
    const circle = findCircle(importsIn(folder));
    return circle ? [`${folder}: ${circle.join(" → ")}`] : [];
  });
  assert.deepEqual(circles, []);
});
