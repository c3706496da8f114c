// @ts-check
// wasm-bindgen must have exactly the version of the crate. conda-forge has no build of it, so it is compiled.
import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { output, root, ScriptError, which } from "../lib/process.js";
import { addToPath, cached } from "./cache.js";
import { cargoInstall } from "./rust.js";

const PART = "scripts/tools/bindgen";

/** @param {string} path */
const read = (path) => readFileSync(join(root, path), "utf8");
const version = /name = "wasm-bindgen"\s+version = "(.*)"/.exec(read("Cargo.lock"))?.[1] ?? "";
const wholePrefix = cached(`wasm-bindgen-${version}`);

/** Tells whether the whole command is on PATH, after looking in the cache too. */
function hasWholeCommand() {
  const works = () => output("wasm-bindgen", ["--version"]).split(" ")[1] === version;
  if (!works()) addToPath(join(wholePrefix, "bin"));
  return works();
}

/** Puts the whole command and its test runner on PATH. Only tests need them. */
export async function ensureWasmBindgen() {
  if (hasWholeCommand()) return;
  // Its default feature is TLS, for a WebDriver on another machine.
  await cargoInstall("wasm-bindgen", [`wasm-bindgen-cli@${version}`, "--no-default-features"], wholePrefix);
}

/** A command that writes bindings: the whole one if it is installed, else the part of it that the build needs. */
export async function findBindgen() {
  return hasWholeCommand() ? "wasm-bindgen" : findBindgenPart();
}

async function findBindgenPart() {
  const sources = read(`${PART}/Cargo.toml`) + read(`${PART}/src/main.rs`);
  if (!sources.includes(`"=${version}"`))
    throw new ScriptError(`Cargo.lock has wasm-bindgen ${version}. Put that version in ${PART}/Cargo.toml.`);
  const prefix = cached(`bindgen-${createHash("sha256").update(sources).digest("hex").slice(0, 8)}`);
  const find = () => which("kubetide-bindgen", [join(prefix, "bin")]);
  if (!find()) {
    const target = join(prefix, "target");
    await cargoInstall("a part of wasm-bindgen", ["--path", PART, "--target-dir", target], prefix);
    rmSync(target, { recursive: true, force: true });
  }
  return find() ?? "";
}
