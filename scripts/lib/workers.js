// @ts-check
// Runs test files side by side, and reports on each as it ends.
import { availableParallelism } from "node:os";
import { ScriptError } from "./process.js";

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {boolean} compiles It keeps cargo, and so every core, busy.
 * @property {(env: NodeJS.ProcessEnv) => Promise<string>} run Gives its output, or rejects with it as the message.
 *
 * @typedef {{ name: string, passed: boolean, seconds: number, output: string }} Result
 * @typedef {{ env(): Promise<NodeJS.ProcessEnv>, stop(): Promise<void> }} Shared What a worker keeps between jobs.
 */

/** Most tests wait more than they work, so there are more workers than cores. */
const WAITING_WORKERS = Math.min(availableParallelism() + 1, 6);

/**
 * Starts the jobs in their order. One more worker takes those that compile, so that they overlap with the tests
 * that wait and not with each other. A worker that has none of its own sort left takes the other.
 * @param {Job[]} jobs
 * @param {() => Shared} newShared
 * @param {(result: Result) => void} onResult
 */
export async function runJobs(jobs, newShared, onResult) {
  const left = [...jobs];
  /** @param {boolean} compiles */
  const take = (compiles) => {
    const index = left.findIndex((job) => job.compiles === compiles);
    return left.splice(Math.max(index, 0), 1)[0];
  };
  /** @param {boolean} compiles */
  async function work(compiles) {
    const shared = newShared();
    for (let job = take(compiles); job; job = take(compiles)) onResult(await runJob(job, shared));
    await shared.stop();
  }
  await Promise.all([work(true), ...Array.from({ length: WAITING_WORKERS }, () => work(false))]);
}

/**
 * @param {Job} job
 * @param {Shared} shared
 * @returns {Promise<Result>}
 */
async function runJob({ name, run }, shared) {
  const start = performance.now();
  const outcome = await shared
    .env()
    .then((env) => run({ ...process.env, ...env }))
    .then(
      (output) => ({ passed: true, output }),
      (error) => ({ passed: false, output: error.message }),
    );
  return { name, seconds: (performance.now() - start) / 1000, ...outcome };
}

/** @param {Result} result */
const headline = ({ name, passed, seconds }) =>
  `${passed ? "✔" : "✖"} ${seconds.toFixed(1).padStart(6)} s  ${name}`;

/** @param {Result} result */
export function printResult(result) {
  // Node ends each file with eight lines of totals.
  const totals = /^ℹ (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) [\d.]+\n/gm;
  console.log(`\n==> ${headline(result)}\n${result.output.replace(totals, "").trimEnd()}`);
}

/**
 * Prints every file's time, and every failure again. Throws if there is one.
 * @param {Result[]} results
 */
export function printSummary(results) {
  console.log("\n==> Each file's time, beside the others");
  for (const result of results.toSorted((a, b) => b.seconds - a.seconds)) console.log(headline(result));
  const counts = results.flatMap(({ output }) => [
    ...output.matchAll(/^(?:ℹ pass|test result: \w+\.) (\d+)/gm),
  ]);
  const passed = counts.reduce((sum, [, count]) => sum + Number(count), 0);
  console.log(`${passed} tests passed. With the setup, it took ${Math.round(process.uptime())} s.`);

  const failed = results.filter((result) => !result.passed);
  for (const result of failed) {
    const start = Math.max(result.output.search(/^(✖ failing tests|failures):/m), 0);
    printResult({ ...result, output: result.output.slice(start) });
  }
  if (failed.length > 0) throw new ScriptError(`failed: ${failed.map(({ name }) => name).join(", ")}`);
}
