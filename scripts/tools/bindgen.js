// @ts-check
// wasm-bindgen must have exactly the version of the crate. conda-forge has no build of it, so it is compiled.
import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { filesUnder } from "../lib/files.js";
import { output, root, ScriptError, which } from "../lib/process.js";
import { addToPath, cached } from "./cache.js";
import { cargoInstall, ensureRust } from "./rust.js";

const CRATE = "scripts/tools/bindgen";

/** @param {string} path */
const read = (path) => readFileSync(join(root, path), "utf8");
const version = /name = "wasm-bindgen"\s+version = "(.*)"/.exec(read("Cargo.lock"))?.[1] ?? "";
const sources = [`${CRATE}/Cargo.toml`, ...filesUnder(`${CRATE}/src`)].map(read).join("");
const prefix = cached(`bindgen-${createHash("sha256").update(sources).digest("hex").slice(0, 8)}`);
const bin = join(prefix, "bin");

/** @type {Promise<void> | undefined} */
let wholeInstall;

const hasWholeCommand = () => output("wasm-bindgen", ["--version"]).split(" ")[1] === version;

/** Puts the whole command and its test runner on PATH. Only tests need them. */
export function ensureWasmBindgen() {
  wholeInstall ??= (async () => {
    if (hasWholeCommand()) return;
    addToPath(bin);
    if (!hasWholeCommand()) await compile("wasm-bindgen", ["--features", "whole"]);
  })();
  return wholeInstall;
}

/** A command that writes bindings: the part of wasm-bindgen that the build needs, or the user's own whole one. */
export async function findBindgen() {
  // If the whole is being compiled, the part comes with it.
  await wholeInstall;
  const findPart = () => which("kubetide-bindgen", [bin]);
  if (!findPart() && !hasWholeCommand()) await compile("a part of wasm-bindgen", []);
  return findPart() ?? "wasm-bindgen";
}

/**
 * @param {string} name
 * @param {string[]} flags
 */
async function compile(name, flags) {
  if (!sources.includes(`"=${version}"`))
    throw new ScriptError(`Cargo.lock has wasm-bindgen ${version}. Put that version in ${CRATE}/Cargo.toml.`);
  await ensureRust();
  const target = join(prefix, "target");
  // Without --force, cargo would not replace what another clone installed.
  await cargoInstall(name, ["--path", CRATE, "--force", "--target-dir", target, ...flags], prefix);
  rmSync(target, { recursive: true, force: true });
}
