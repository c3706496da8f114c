// The model node against replies of a real kubelet (1.34.3, with containerd 1.6.20), byte for byte.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BLOCK_BYTES, ModelContainer, queryOf, RECORD_BYTES } from "../support/log-node.js";
import { loadRequests } from "../support/node/recordings.js";

/** A reply's lines as `[time, text]`, each with its line break. */
const linesOf = (body) => body.split(/(?<=\n)/).map((line) => [line.slice(0, 30), line.slice(31)]);

function startedContainer() {
  const node = new ModelContainer(() => 0);
  node.start();
  return node;
}

test("tailLines and sinceTime count and filter records, and only some records get a timestamp", () => {
  const replies = loadRequests("kubelet-records");
  const node = startedContainer();
  const lines = linesOf(replies[1].body);
  const [lastTime, lastText] = lines.pop();
  for (const [time, text] of lines) node.write(text, time);
  // The last line's third record came 4 s later.
  node.write(lastText.slice(0, 2 * RECORD_BYTES + BLOCK_BYTES), lastTime);
  node.write(lastText.slice(2 * RECORD_BYTES + BLOCK_BYTES), replies[3].body.slice(0, 30));
  node.exit(0);
  assert.equal(replies.length, 5);
  for (const { url, body } of replies) assert.equal(node.open(queryOf(url)).body.pull(), body, url);
});

test("a follow that has missed three rotations skips to the current file, and sends that three times", () => {
  // The recording is the end of one reply.
  const lines = linesOf(loadRequests("kubelet-missed-rotations")[0].body);
  const numberOf = ([, text]) => Number.parseInt(text, 10);
  /** The line that follows each break in the numbers. */
  const breaks = (lines) =>
    lines.filter((line, at) => at > 0 && numberOf(line) !== numberOf(lines[at - 1]) + 1);
  const skipAt = lines.indexOf(breaks(lines)[0]);

  const node = startedContainer();
  const { body } = node.open({ follow: true });
  for (const [time, text] of lines.slice(0, skipAt)) node.write(text, time);
  for (let rotations = 0; rotations < 3; rotations++) {
    node.write(rotations > 0 ? "0 skipped\n" : "");
    node.rotate();
  }
  for (const [time, text] of lines.slice(skipAt, skipAt + 30)) node.write(text, time);
  assert.deepEqual(breaks(linesOf(body.pull())), breaks(lines));
  // followLog looks for a skip only after such a pause.
  assert.ok(Date.parse(lines[skipAt][0]) - Date.parse(lines[skipAt - 1][0]) > 3000);
});
