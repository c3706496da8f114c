import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { root } from "../support/processes.js";
import { pages } from "./pages.js";

/** The anchors that GitHub gives a page's headings. */
function anchors({ prose }) {
  const headings = prose.match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((text) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test("every link between pages leads to a file and a heading that exist", () => {
  const broken = pages.flatMap((page) =>
    [...page.prose.matchAll(/(?:\]\(|src(?:set)?=")(?!\w+:)([^)"#]*)(?:#([^)"]*))?[)"]/g)]
      .filter(([, file, anchor]) => {
        const path = file ? posix.join(posix.dirname(page.path), file) : page.path;
        const target = pages.find((other) => other.path === path);
        return !existsSync(join(root, path)) || (anchor && target && !anchors(target).includes(anchor));
      })
      .map(([link]) => `${page.path}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("every `npm run` in the manual names a script", () => {
  const { scripts } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const text = pages.flatMap(({ prose, blocks }) => [prose, ...blocks.map(({ code }) => code)]).join("\n");
  assert.deepEqual(
    text.match(/(?<=npm run )[\w:-]+/g).filter((name) => !(name in scripts)),
    [],
  );
});
