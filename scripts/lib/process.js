// @ts-check
import { spawn, spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The top of the checkout. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

/** A failure that its message explains, so it is printed without a stack. */
export class ScriptError extends Error {}

/**
 * The first program of that name in `folders`.
 * @param {string} name
 * @param {string[]} [folders] Default: PATH.
 */
export function which(name, folders = (process.env.PATH ?? "").split(delimiter)) {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  return folders.map((folder) => join(folder, file)).find(isProgram);
}

/** @param {string} path */
function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * What a quick command prints, or "" if it fails.
 * @param {string} command
 * @param {string[]} args
 */
export function output(command, args) {
  const result = spawnSync(command, args, {
    cwd: root,
    encoding: "utf8",
    timeout: 120_000,
    maxBuffer: 2 ** 26,
  });
  return result.status === 0 ? result.stdout.trim() : "";
}

/**
 * Runs a command to its end. It prints to stderr, since `npm pack --json` builds and owns stdout.
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnOptions} [options]
 * @returns {Promise<string>} What it printed to pipes.
 */
export function run(command, args, options = {}) {
  return new Promise((resolve, reject) => {
    let log = "";
    const fail = (/** @type {string} */ why) =>
      reject(new ScriptError(`\`${[command, ...args].join(" ")}\` ${why}${log && `:\n${log.trimEnd()}`}`));
    const child = spawn(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options })
      .on("error", (error) => fail(`did not start: ${error.message}`))
      .on("close", (code, signal) =>
        code === 0 ? resolve(log) : fail(`ended with ${signal ?? `code ${code}`}`),
      );
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding("utf8").on("data", (text) => {
        log += text;
      });
    }
  });
}

/**
 * As `run`, but prints nothing. If the command fails, the error holds all that it printed.
 * @type {typeof run}
 */
export const runQuietly = (command, args, options) =>
  run(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });

/**
 * Runs npm quietly: the one that started this script if there is one, which needs no shell on Windows.
 * @param {string[]} args
 */
export function npm(args) {
  const script = process.env.npm_execpath;
  return script?.endsWith("npm-cli.js")
    ? runQuietly(process.execPath, [script, ...args])
    : runQuietly("npm", args);
}

/**
 * Announces a piece of work, in one line.
 * @template T
 * @param {string} title
 * @param {() => Promise<T>} work
 */
export function step(title, work) {
  console.error(`==> ${title}`);
  return work();
}

/**
 * Runs every step even if some fail, so that one run shows every failure. Long steps give their time.
 * @param {[title: string, work: () => Promise<unknown>][]} steps
 */
export async function everyStep(steps) {
  /** @type {string[]} */
  const failed = [];
  for (const [title, work] of steps) {
    const start = Date.now();
    await step(title, work).catch((error) => {
      console.error(error instanceof ScriptError ? error.message : error);
      failed.push(title);
    });
    const seconds = Math.round((Date.now() - start) / 1000);
    if (seconds >= 5) console.error(`    ${title}: ${seconds} s`);
  }
  if (failed.length > 0) throw new ScriptError(`failed: ${failed.join(", ")}`);
}

/**
 * The body of a script.
 * @param {(args: string[]) => Promise<unknown>} body
 */
export async function main(body) {
  try {
    await body(process.argv.slice(2));
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}
