// Imports run one way, as docs/architecture.md draws them. Imports of types count too.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { filesUnder } from "../../scripts/lib/files.js";
import { root } from "../support/processes.js";

/** A folder may import only itself and those before it. */
const ORDER = "lib tabs kinds query kube logs hooks react vue ui element dashboard testing demo cli".split(
  " ",
);

const imports = new Map(
  ["www", "server/testing", "server/demo", "cli"]
    .flatMap(filesUnder)
    .filter((file) => file.endsWith(".ts"))
    .map((file) => {
      const paths = readFileSync(join(root, file), "utf8").matchAll(/(?:from|import) ?\(?"(\.[^"]*)\.js"/g);
      const targets = [...paths].map(([, path]) => posix.join(posix.dirname(file), `${path}.ts`));
      return [file, targets.filter((target) => !target.startsWith("build/"))];
    }),
);
const folderOf = (file) => file.replace(/^(www|server)\//, "").split("/")[0];
const edges = [...imports].flatMap(([file, targets]) => targets.map((target) => [file, target]));

test("no file imports itself, however indirectly", () => {
  const [circles, done] = [[], new Set()];
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(" → "));
    else if (!done.has(file)) for (const target of imports.get(file) ?? []) visit(target, [...trail, file]);
    done.add(file);
  };
  for (const file of imports.keys()) visit(file, []);
  assert.ok(edges.length > 100);
  assert.deepEqual(circles, []);
});

/** What the entries above the library may use of it: its entry, the foundation, and modules with no state. */
const SHARED =
  /^www\/lib\/(index|abort|values|live\/.*|errors\/.*|options\/.*|discovery\/(names|builtin)|net\/(body|head))\.ts$/;

test("each folder imports only those below it, and of the library and the widget only what they share", () => {
  const isWrong = ([file, target]) =>
    !ORDER.includes(folderOf(file)) ||
    ORDER.indexOf(folderOf(target)) > ORDER.indexOf(folderOf(file)) ||
    (!/^(lib|tabs|testing)$/.test(folderOf(file)) && folderOf(target) === "lib" && !SHARED.test(target)) ||
    (folderOf(file) === "dashboard" && folderOf(target) === "element" && !target.endsWith("/index.ts"));
  assert.deepEqual(edges.filter(isWrong), []);
});
