// @ts-check
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { filesUnder } from "./files.js";
import { root, step } from "./process.js";

/** @param {string[]} paths */
export function digest(paths) {
  const hash = createHash("sha256");
  for (const file of paths.flatMap(filesUnder)) {
    hash.update(`\0${file}\0`).update(readFileSync(join(root, file)));
  }
  return hash.digest("hex");
}

/**
 * Does `work` unless its inputs and outputs hold what they held when it last succeeded.
 * @param {{ name: string, title: string, inputs: string[], outputs: string[], prepare?: () => Promise<unknown> }} job
 *   `prepare` runs before the work is announced.
 * @param {() => Promise<unknown>} work
 */
export async function unlessFresh({ name, title, inputs, outputs, prepare }, work) {
  const file = join(root, "build/stamps", name);
  // Read before the work, so that an edit made meanwhile is built next time.
  const before = digest(inputs);
  if (existsSync(file) && readFileSync(file, "utf8") === before + digest(outputs)) return;
  rmSync(file, { force: true });
  await prepare?.();
  await step(title, work);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, before + digest(outputs));
}
