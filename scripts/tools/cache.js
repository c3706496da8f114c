// @ts-check
// Tools that the machine lacks go to the user's cache folder, so that a second clone does not pay again.
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { root, runQuietly, step, which } from "../lib/process.js";

const cache =
  process.env.KUBETIDE_CACHE ?? join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "kubetide");

/** @param {string[]} parts */
export const cached = (...parts) => join(cache, ...parts);

/**
 * Puts a folder first on the PATH of this process and its children.
 * @param {string} folder
 */
export function addToPath(folder) {
  const rest = (process.env.PATH ?? "").split(delimiter).filter((other) => other !== folder);
  process.env.PATH = [folder, ...rest].join(delimiter);
}

/** A program that installs from conda-forge. */
export const findConda = () => which("micromamba") ?? which("mamba") ?? which("conda");

/**
 * Installs a conda environment, and tells whether that worked.
 * @param {string} file An environment file beside this one.
 * @param {string} prefix
 */
export async function installEnvironment(file, prefix) {
  const manager = findConda();
  if (!manager) return false;
  const verb = manager === which("micromamba") ? ["create"] : ["env", "create"];
  const args = [...verb, "--yes", "--quiet", "--prefix", prefix, "--file", join(root, "scripts/tools", file)];
  return attempt(`Installing the tools of scripts/tools/${file} in ${prefix}`, () =>
    runQuietly(manager, args),
  );
}

/**
 * Tries one way to install a tool. A failure is only reported, since another way may follow.
 * @param {string} title
 * @param {() => Promise<unknown>} install
 */
export async function attempt(title, install) {
  try {
    await step(title, install);
    return true;
  } catch (error) {
    console.error(`    ${error instanceof Error ? error.message : error}`);
    return false;
  }
}

/**
 * The version in a tool's `--version` text as one number that compares: 3.5.13 is 3_005_013.
 * @param {string} text
 */
export function versionOf(text) {
  const [, major = 0, minor = 0, patch = 0] = /(\d+)\.(\d+)\.(\d+)/.exec(text) ?? [];
  return Number(major) * 1e6 + Number(minor) * 1e3 + Number(patch);
}
