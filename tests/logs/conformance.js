// Questions that the model node and a real one must answer alike. node.slow.test.js asks the real one, and records
// its answers. conformance.test.js asks the model.
import { ModelContainer } from "../support/log-node.js";

export const RECORDING = "log-conformance";

/**
 * What the container writes, with a pause of 3 s at each `null`. containerd records nothing of the long line
 * until its second part comes, which makes 20 KiB. The last line has no line break.
 */
const OUTPUT = [
  ...["one\n", null, "a".repeat(20_479), null, "b", null],
  ...[`${"c".repeat(20_000)}\n`, "\nfour\n", null, "end"],
];

const printed = (text) =>
  text.replace(/(.)\1{999,}|./gs, (run, letter) =>
    letter ? `printf '%0${run.length}d' 0 | tr 0 ${letter}; ` : `printf '${run === "\n" ? "\\n" : run}'; `,
  );
export const SCRIPT = OUTPUT.map((text) => (text === null ? "sleep 3; " : printed(text))).join("");

/** `since` is the index of a record: the question is asked from the whole second of its time. */
export const QUESTIONS = [
  {},
  { follow: true },
  ...[0, 1, 2, 3, 4, 5, 6, 7, 100].map((tailLines) => ({ tailLines })),
  { tailLines: 4, follow: true },
  { limitBytes: 64 },
  { tailLines: 5, limitBytes: 64 },
  ...[1, 2, 6].map((since) => ({ since })),
  { since: 2, tailLines: 6 },
  { previous: true },
];

/** Asked once the file's start has been damaged. */
export const DAMAGED_QUESTIONS = [{}, { since: 2 }, { tailLines: 7 }, { tailLines: 8 }];

/** `timeOf(index)` gives a record's time. */
export function queryFor({ since, ...question }, timeOf) {
  return since === undefined ? question : { ...question, sinceTime: timeOf(since).replace(/\..*/, "Z") };
}

/** A reply without what varies: times, the wording of a refusal, and the rest of an error. */
export function essence({ status, body }) {
  if (status !== 200) return status;
  return body
    .replace(/\d{4}-\d\d-\d\dT[\d:.]*Z?/g, "TIME")
    .replace(/(.)\1{9,}/g, (run, letter) => `${letter}×${run.length}`)
    .replace(/^(failed to \w+ \w+ \w+).*/s, "$1");
}

/** The model's answers, in the order of the questions. */
export function modelAnswers() {
  let now = Date.UTC(2024, 4, 1);
  const node = new ModelContainer(() => now);
  node.start();
  for (const text of OUTPUT) {
    if (text === null) now += 3000;
    else node.write(text);
  }
  node.exit(0);
  const times = node.run.file.map(({ time }) => time);
  const ask = (question) => {
    const { status, body } = node.open(queryFor(question, (index) => times[index]));
    return essence({ status, body: body?.pull() });
  };
  const answers = QUESTIONS.map(ask);
  node.damageStart();
  answers.push(...DAMAGED_QUESTIONS.map(ask));
  return answers;
}

/** The order in which the model sends three files to a follow that was held up through two rotations. */
export function modelFilesAfterTwoRotations() {
  const node = new ModelContainer(() => 0);
  node.start();
  const { body } = node.open({ follow: true });
  for (const name of "ABC") {
    if (name !== "A") node.rotate();
    node.write(`${name}\n`);
  }
  return body.pull().replace(/\S+ (\w)\n/g, "$1");
}
