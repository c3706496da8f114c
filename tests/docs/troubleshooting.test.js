// Checks that each message that docs/troubleshooting.md quotes in bold still stands in the source.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { filesUnder } from "../../scripts/lib/files.js";
import { root } from "../support/processes.js";
import { readPage } from "./pages.js";

/** For each section, the folders that its messages come from. */
const SOURCES = {
  "A watch": ["www/lib"],
  "A call": ["www/lib", "www/query"],
  "A log": ["www/logs"],
  "The widget": ["www/element", "www/ui"],
  "The command": ["cli"],
  "The build": ["scripts"],
};

const sections = readPage("docs/troubleshooting.md")
  .prose.split(/^## /m)
  .map((text) => ({ title: text.split("\n", 1)[0], messages: [...text.matchAll(/\*\*(.+?)\*\*/g)] }))
  .filter(({ messages }) => messages.length > 0);

/** The lines of code in `folders`, without those that are comments. */
function codeLines(folders) {
  return folders
    .flatMap(filesUnder)
    .filter((path) => /\.[jt]s$/.test(path))
    .flatMap((path) => readFileSync(join(root, path), "utf8").split("\n"))
    .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line));
}

/** Each "…" must stand where the source fills in a value. */
function patternOf(message) {
  const parts = message.split("…").map((part) => part.trim().replace(/[^\w ]/g, "\\$&"));
  return new RegExp(parts.join(String.raw`.*\$\{.*`));
}

test("every section that quotes messages is checked", () => {
  assert.deepEqual(
    sections.map(({ title }) => title),
    Object.keys(SOURCES),
  );
});

for (const { title, messages } of sections) {
  test(`the messages under "${title}" stand in the source`, () => {
    const lines = codeLines(SOURCES[title]);
    const missing = messages
      .map(([, message]) => message)
      .filter((message) => !lines.some((line) => patternOf(message).test(line)));
    assert.deepEqual(missing, []);
  });
}
