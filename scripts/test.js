// @ts-check
// `npm test [-- SUITE|FILE...] [--slow] [flags of node --test]`
import { join, relative, resolve, sep } from "node:path";
import { build } from "./lib/build.js";
import { filesUnder } from "./lib/files.js";
import { everyStep, main, root, run, runQuietly, ScriptError } from "./lib/process.js";
import { ensureRust, NATIVE_TESTS } from "./tools/rust.js";
import { wasmPackTest } from "./tools/wasm-pack.js";

/** @type {Record<string, () => Promise<void>>} */
const RUST_SUITES = { rust: testNative, wasm: testWasm };
/** These run last, since they compile Rust first. */
const COMPILED_SUITES = [...Object.keys(RUST_SUITES), "stream"];

async function testNative() {
  await ensureRust();
  await run("cargo", NATIVE_TESTS, { stdio: "inherit" });
}

async function testWasm() {
  const { args, env } = await wasmPackTest("wasm", ["--chrome", "--firefox"]);
  await run("wasm-pack", args, { stdio: "inherit", env });
}

/**
 * One file at a time: most start a browser or a control plane.
 * @param {string[]} files
 * @param {string[]} flags
 */
function testNode(files, flags) {
  const args = ["--test", "--test-concurrency=1", "--test-reporter=spec", ...flags, ...files];
  return run(process.execPath, args, { stdio: "inherit" });
}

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

await main(async (args) => {
  const slow = args.includes("--slow");
  const flags = args.filter((arg) => arg.startsWith("-") && arg !== "--slow");
  const named = args.filter((arg) => !arg.startsWith("-"));
  const folders = testFiles(join(root, "tests"), slow).map((file) => file.split("/")[1] ?? "");
  const all = [...new Set(folders.filter((name) => !COMPILED_SUITES.includes(name))), ...COMPILED_SUITES];

  /** @type {Parameters<typeof everyStep>[0]} */
  const steps = [];
  const chosen = named.length > 0 ? named : all;
  for (const name of chosen) {
    const files = testFiles(name, slow);
    const suite = RUST_SUITES[name] ?? (files.length > 0 && (() => testNode(files, flags)));
    if (!suite) throw new ScriptError(`"${name}" is no suite or test file; the suites are ${all.join(", ")}`);
    steps.push([`Tests: ${name}`, suite]);
  }
  if (chosen.some((name) => !(name in RUST_SUITES))) await build();
  if (named.length === 0) {
    // The other suites mostly wait, so the compiling costs little beside them. What fails here fails again in its suite.
    const compiling = runQuietly(process.execPath, ["scripts/compile-tests.js"]).catch(() => {});
    steps.splice(-COMPILED_SUITES.length, 0, ["Compiling the Rust tests", () => compiling]);
  }
  await everyStep(steps);
});
