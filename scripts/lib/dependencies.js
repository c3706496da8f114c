// @ts-check
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { npm, root, run, step } from "./process.js";

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(join(root, path), "utf8"));

/** Installs the npm dependencies, unless node_modules already holds what the lock file lists. */
export async function installDependencies() {
  const installed = Object.entries(readJson("package-lock.json").packages).every(([path, locked]) => {
    if (path === "") return true;
    if (!existsSync(join(root, path, "package.json"))) return locked.optional === true;
    return readJson(`${path}/package.json`).version === locked.version;
  });
  if (installed) return;
  // With scripts on, npm would run `prepare`, and so this build, again.
  const flags = ["--ignore-scripts", "--include=dev", "--no-save", "--no-dry-run", "--no-audit", "--no-fund"];
  await step("Installing npm dependencies", () => npm(["install", ...flags]));
}

/**
 * Runs a command that an npm dependency provides.
 * @param {string} dependency
 * @param {string} command
 * @param {string[]} args
 */
export function runDependency(dependency, command, args) {
  const { bin } = readJson(`node_modules/${dependency}/package.json`);
  return run(process.execPath, [join(root, "node_modules", dependency, bin[command]), ...args]);
}
