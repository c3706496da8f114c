// @ts-check
// Each `ensure` function leaves its tool on PATH, or throws with what to install.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { npm, output, runQuietly, ScriptError, step, which } from "../lib/process.js";
import { addToPath, attempt, cached, installEnvironment, versionOf } from "./cache.js";

const TARGET = "wasm32-unknown-unknown";
/** The version in rust.environment.yml. */
const RUST = "1.96.0";
const OLDEST_RUST = "1.95.0";
/** Older releases fail on the reference types that rustc emits. */
const OLDEST_BINARYEN = 121;
const environment = cached(`rust-${RUST}`);

/**
 * Whether `works` holds: as things are, else with the conda environment, which is installed if need be.
 * @param {() => boolean} works
 */
async function installedOrConda(works) {
  if (works()) return true;
  addToPath(join(environment, "bin"));
  return works() || ((await installEnvironment("rust.environment.yml", environment)) && works());
}

function rustWorks() {
  if (versionOf(output("rustc", ["--version"])) < versionOf(OLDEST_RUST)) return false;
  return existsSync(output("rustc", ["--print", "target-libdir", "--target", TARGET]));
}

/** cargo and rustc, with the wasm32 target. */
export async function ensureRust() {
  if (await installedOrConda(rustWorks)) return;
  if (which("rustup")) {
    const current = versionOf(output("rustc", ["--version"])) >= versionOf(OLDEST_RUST);
    const args = current ? ["target", "add", TARGET] : ["toolchain", "install", RUST, "--target", TARGET];
    // rustup waits for ever where it cannot reach its server.
    await attempt(`Installing ${TARGET} with rustup`, () => runQuietly("rustup", args, { timeout: 240_000 }));
    if (!current) process.env.RUSTUP_TOOLCHAIN = RUST;
    if (rustWorks()) return;
  }
  throw new ScriptError(
    `the build needs Rust ${OLDEST_RUST} or later with the ${TARGET} target. ` +
      `Install micromamba or rustup and try again, or run \`rustup target add ${TARGET}\`.`,
  );
}

export async function ensureWasmPack() {
  const works = () => which("wasm-pack") !== undefined;
  if (await installedOrConda(works)) return;
  addToPath(cached("wasm-pack", "bin"));
  if (!works()) await cargoInstall("wasm-pack", ["wasm-pack@0.13.1"], cached("wasm-pack"));
}

export async function ensureWasmOpt() {
  const works = () => Number(/\d+/.exec(output("wasm-opt", ["--version"]))) >= OLDEST_BINARYEN;
  if (await installedOrConda(works)) return;
  const prefix = cached("binaryen");
  addToPath(join(prefix, "node_modules/.bin"));
  if (works()) return;
  const args = ["install", "--no-save", "--prefix", prefix, `binaryen@${OLDEST_BINARYEN}`];
  await attempt(`Installing wasm-opt in ${prefix}`, () => npm(args));
  if (!works())
    throw new ScriptError(`the build needs wasm-opt. Install binaryen ${OLDEST_BINARYEN} or later.`);
}

/**
 * Compiles a tool into `prefix`/bin.
 * @param {string} name
 * @param {string[]} what The arguments that tell `cargo install` what to compile.
 * @param {string} prefix
 */
export function cargoInstall(name, what, prefix) {
  // Unoptimised and without debug information, it compiles several times sooner and runs fast enough.
  const args = ["install", ...what, "--debug", "--root", prefix];
  const env = {
    ...process.env,
    CARGO_PROFILE_DEV_DEBUG: "false",
    CARGO_PROFILE_DEV_DEBUG_ASSERTIONS: "false",
    CARGO_INCREMENTAL: "0",
  };
  return step(`Compiling ${name} into ${prefix}, once`, () => runQuietly("cargo", args, { env }));
}
