// @ts-check
// `npm test [-- SUITE|FILE...] [--slow] [flags of node --test]`
import { availableParallelism } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import { build } from "./lib/build.js";
import { filesUnder } from "./lib/files.js";
import { everyStep, main, root, run, runQuietly, ScriptError } from "./lib/process.js";
import { ensureWasmBindgen } from "./tools/bindgen.js";
import { ensureDrivers } from "./tools/browsers.js";
import { findApiServer, findKubectl, findNewEtcd, findOldEtcd } from "./tools/kube.js";
import { ensureRust } from "./tools/rust.js";
import { wasmPackTest } from "./tools/wasm-pack.js";

/** @type {Record<string, () => Promise<void>>} */
const RUST_SUITES = { rust: testNative, wasm: testWasm };
const COMPILED_SUITES = [...Object.keys(RUST_SUITES), "stream"];

async function testNative() {
  await ensureRust();
  // The default feature runs only in a browser, so the suite "stream" tests it, with the rustdoc's examples.
  await run("cargo", ["test", "--workspace", "--no-default-features", "--tests"], { stdio: "inherit" });
}

async function testWasm() {
  const { args, env } = await wasmPackTest("wasm", ["--chrome", "--firefox"]);
  await run("wasm-pack", args, { stdio: "inherit", env });
}

/**
 * @param {string[]} files
 * @param {string[]} flags
 * @param {number} atOnce How many files run side by side.
 */
function testNode(files, flags, atOnce = 1) {
  const args = ["--test", `--test-concurrency=${atOnce}`, "--test-reporter=spec", ...flags, ...files];
  return run(process.execPath, args, { stdio: "inherit" });
}

/**
 * Every suite. Most tests wait more than they work, so files run side by side. So do the suites that compile
 * Rust, whose output comes last.
 * @param {string[]} suites
 * @param {string[]} args
 */
async function testAll(suites, args) {
  const slow = args.includes("--slow");
  // The slow tests need the whole wasm-bindgen. With it in place, the build need not compile its own part of it.
  if (slow) await ensureRust().then(ensureWasmBindgen);
  await build();
  // Installed now, so that no two tests install the same tool.
  for (const install of [findApiServer, findKubectl, findOldEtcd, findNewEtcd, ensureDrivers])
    await install();
  const compiled = runQuietly(process.execPath, ["scripts/test.js", "rust", "stream", ...args]);
  compiled.catch(() => {});
  const others = suites.filter((name) => !COMPILED_SUITES.includes(name));
  const files = others.flatMap((name) => testFiles(name, slow));
  const flags = args.filter((arg) => arg !== "--slow");
  /** @type {Parameters<typeof everyStep>[0]} */
  const steps = [
    [`Tests: ${others.join(", ")}`, () => testNode(files, flags, Math.min(availableParallelism() + 1, 6))],
    ["Tests: rust, stream", async () => console.log(await compiled)],
  ];
  // Its optimised build is the slowest, and on a busy machine it outlasts the WebDriver's patience.
  if (slow) steps.push(["Tests: wasm", testWasm]);
  await everyStep(steps);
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
  if (named.length === 0) return testAll(all, args);

  /** @type {Parameters<typeof everyStep>[0]} */
  const steps = [];
  for (const name of named) {
    const files = testFiles(name, slow);
    const suite = RUST_SUITES[name] ?? (files.length > 0 && (() => testNode(files, flags)));
    if (!suite) throw new ScriptError(`"${name}" is no suite or test file; the suites are ${all.join(", ")}`);
    steps.push([`Tests: ${name}`, suite]);
  }
  if (named.some((name) => !(name in RUST_SUITES))) await build();
  await everyStep(steps);
});
