// The objects of each step of a scenario on the real node, as `{ at, objects }`. KUBETIDE_RECORD=1 replaces them.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";

const FOLDER = new URL("recordings/", import.meta.url);
const fileOf = (name) => new URL(`${name}.json.gz`, FOLDER);

export function saveSteps(name, steps) {
  if (process.env.KUBETIDE_RECORD !== "1") return;
  const text = JSON.stringify(steps, (key, value) => (key === "managedFields" ? undefined : value));
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(fileOf(name), gzipSync(text, { level: 9 }));
}

export const loadSteps = (name) => JSON.parse(gunzipSync(readFileSync(fileOf(name))));
