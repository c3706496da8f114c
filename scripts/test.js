// @ts-check
// `npm test [-- SUITE|FILE...] [--slow] [flags of node --test]`
import { statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { filesUnder } from "./lib/files.js";
import { main, root, run, runQuietly, ScriptError } from "./lib/process.js";
import { setUp } from "./lib/setup.js";
import { printResult, printSummary, runJobs } from "./lib/workers.js";
import { ensureRust } from "./tools/rust.js";

/** The native tests of the crates. Every other suite is a folder of tests/. */
const RUST = "rust";
/** The jobs that run cargo. */
const COMPILES = /^rust$|^tests\/(wasm\/|stream\/(?!imports)|package\/(boundary|install)\.)/;
/** The jobs that take longest start first, so that none is left to run alone at the end. Then large files do. */
const LONGEST = [
  /\.slow\./,
  /^rust$|^tests\/package\/install\./,
  /^tests\/e2e\//,
  /^tests\/engines\//,
  /^tests\/(stream|wasm)\//,
  /^tests\/package\/(next|hosts)\./,
  /^tests\/(conformance|docs)\//,
  /real|portal|kube\/server|cli\/cluster/,
];
/** A file that hangs fails by name, and does not hold up the run for ever. */
const FILE_TIMEOUT_MS = 30 * 60_000;

/**
 * The test files that a suite's name or a path stands for.
 * @param {string} name
 * @param {boolean} slow
 */
function testFiles(name, slow) {
  const path = relative(root, resolve(process.env.INIT_CWD ?? root, name)).replaceAll(sep, "/");
  const files = filesUnder(/^[\w-]+$/.test(name) ? `tests/${name}` : path);
  return files.filter(
    (file) => file.endsWith(".test.js") && (slow || file === path || !file.endsWith(".slow.test.js")),
  );
}

/**
 * The jobs that these suites and paths stand for, in the order to start them in. With none named, all jobs.
 * @param {string[]} named
 * @param {boolean} slow
 */
function chooseJobs(named, slow) {
  const all = testFiles(join(root, "tests"), slow);
  const suites = [RUST, ...new Set(all.map((file) => file.split("/")[1] ?? ""))];
  const jobs = (named.length > 0 ? named : suites).flatMap((name) => {
    const files = name === RUST ? [RUST] : testFiles(name, slow);
    if (files.length > 0) return files;
    throw new ScriptError(`"${name}" is no suite or test file; the suites are ${suites.join(", ")}`);
  });
  const rank = (/** @type {string} */ job) => [...LONGEST, /./].findIndex((pattern) => pattern.test(job));
  const size = (/** @type {string} */ job) => (job === RUST ? 0 : statSync(join(root, job)).size);
  return [...new Set(jobs)].sort((a, b) => rank(a) - rank(b) || size(b) - size(a));
}

/**
 * @param {string} job
 * @param {string[]} flags
 * @returns {[command: string, args: string[]]}
 */
function commandOf(job, flags) {
  // The default feature runs only in a browser, so the suite "stream" tests it, with the rustdoc's examples.
  if (job === RUST) return ["cargo", ["test", "--workspace", "--no-default-features", "--tests"]];
  const defaults = ["--test-reporter=spec", `--test-timeout=${FILE_TIMEOUT_MS}`];
  return [process.execPath, ["--test", ...defaults, ...flags, job]];
}

/**
 * @param {string[]} names
 * @param {string[]} flags
 */
async function runSideBySide(names, flags) {
  // Imported late: a bare clone has no node_modules when this file loads.
  const { Shared } = await import(new URL("../tests/support/shared.js", import.meta.url).href);
  /** @type {import("./lib/workers.js").Job[]} */
  const jobs = names.map((name) => ({
    name,
    compiles: COMPILES.test(name),
    run: (env) => runQuietly(...commandOf(name, flags), { env }),
  }));
  /** @type {import("./lib/workers.js").Result[]} */
  const results = [];
  console.error(`==> Running ${jobs.length} test files; each prints when it ends`);
  await runJobs(
    jobs,
    () => new Shared(),
    (result) => {
      results.push(result);
      printResult(result);
    },
  );
  printSummary(results);
}

await main(async (args) => {
  const slow = args.includes("--slow");
  const flags = args.filter((arg) => arg.startsWith("-") && arg !== "--slow");
  const named = args.filter((arg) => !arg.startsWith("-"));
  const jobs = chooseJobs(named, slow);

  if (jobs.every((job) => job === RUST)) await ensureRust();
  else await setUp({ slow: jobs.some((job) => job.endsWith(".slow.test.js")), partial: named.length > 0 });

  const [first = "", ...rest] = jobs;
  if (rest.length > 0) await runSideBySide(jobs, flags);
  else await run(...commandOf(first, flags), { stdio: "inherit" });
});
