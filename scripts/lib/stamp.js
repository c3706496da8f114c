// @ts-check
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root, step } from "./process.js";

/**
 * Every file at or below `path`, in a stable order. Paths are relative to the checkout.
 * @param {string} path
 * @returns {string[]}
 */
export function filesUnder(path) {
  const stat = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return stat ? [path] : [];
  return readdirSync(join(root, path))
    .sort()
    .flatMap((name) => filesUnder(`${path}/${name}`));
}

/** @param {string[]} paths */
function digest(paths) {
  const hash = createHash("sha256");
  for (const file of paths.flatMap(filesUnder)) {
    hash.update(`\0${file}\0`).update(readFileSync(join(root, file)));
  }
  return hash.digest("hex");
}

/**
 * Does `work` unless its inputs and outputs hold what they held when it last succeeded.
 * @param {{ name: string, title: string, inputs: string[], outputs: string[] }} job
 * @param {() => Promise<unknown>} work
 */
export async function unlessFresh({ name, title, inputs, outputs }, work) {
  const stamp = `build/stamps/${name}`;
  const file = join(root, stamp);
  // Read before the work, so that an edit made meanwhile is built next time.
  const before = digest(inputs);
  if (filesUnder(stamp).length > 0 && readFileSync(file, "utf8") === before + digest(outputs)) return;
  rmSync(file, { force: true });
  await step(title, work);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, before + digest(outputs));
}
