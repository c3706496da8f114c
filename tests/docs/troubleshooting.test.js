// Provokes each message that docs/troubleshooting.md shows in bold, by the cause that the page gives for it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { build } from "./messages/build.js";
import { call } from "./messages/call.js";
import { command } from "./messages/command.js";
import { log } from "./messages/log.js";
import { watch } from "./messages/watch.js";
import { widget } from "./messages/widget.js";
import { readPage } from "./pages.js";

/** For each section, its causes by name. Each makes its fault happen, and gives the text that a user then sees. */
const CAUSES = {
  "A watch": watch,
  "A call": call,
  "A log": log,
  "The widget": widget,
  "The command": command,
  "The build": build,
};

const sections = readPage("docs/troubleshooting.md")
  .prose.split(/^## /m)
  .map((text) => ({
    title: text.split("\n", 1)[0],
    messages: [...text.matchAll(/\*\*(.+?)\*\*/g)].map(([, message]) => message),
  }))
  .filter(({ messages }) => messages.length > 0);

/** "…" stands for what varies. */
function shows(text, message) {
  const parts = message.split("…").map((part) => part.replace(/[^\w ]/g, "\\$&"));
  return new RegExp(parts.join(".+")).test(text);
}

test("every section that shows messages has causes", () => {
  assert.deepEqual(
    sections.map(({ title }) => title),
    Object.keys(CAUSES),
  );
});

for (const { title, messages } of sections) {
  test(title, async (t) => {
    const texts = [];
    for (const [name, provoke] of Object.entries(CAUSES[title])) {
      await t.test(name, async (t) => {
        const isListed = (text) =>
          messages.some((message) => !texts.some((seen) => shows(seen, message)) && shows(text, message));
        const text = await provoke(t, isListed);
        assert.ok(isListed(text), `the page has no message of its own for: ${text}`);
        texts.push(text);
      });
    }
    const unprovoked = messages.filter((message) => !texts.some((text) => shows(text, message)));
    assert.deepEqual(unprovoked, [], "no cause gives these");
  });
}
