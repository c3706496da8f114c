// @ts-check
// The package bundles other people's code, whose licences ask that their notices go with it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { output, root, ScriptError } from "./process.js";

/** @typedef {{ name: string, version: string, license: string, folder: string }} Library */

/**
 * The crates that are compiled into a wasm module.
 * @param {string} crate
 * @param {string} target
 * @param {string[]} features cargo's flags
 * @returns {Library[]}
 */
export function linkedCrates(crate, target, features) {
  const edges = ["--edges", "normal,no-proc-macro", "--prefix", "none"];
  const tree = output("cargo", ["tree", "--package", crate, "--target", target, ...edges, ...features]);
  const metadata = output("cargo", [
    "metadata",
    "--format-version",
    "1",
    "--filter-platform",
    target,
    ...features,
  ]);
  if (!tree || !metadata)
    throw new ScriptError("`cargo tree` or `cargo metadata` failed; run them to see why");
  const linked = new Set(tree.match(/^\S+ v\S+/gm));
  /** @type {(Library & { source: string | null, manifest_path: string })[]} */
  const all = JSON.parse(metadata).packages;
  return all
    .filter(({ name, version, source }) => source !== null && linked.has(`${name} v${version}`))
    .map(({ name, version, license, manifest_path }) => ({
      name,
      version,
      license,
      folder: dirname(manifest_path),
    }));
}

/**
 * The npm packages among a bundle's input files.
 * @param {string[]} inputs
 * @returns {Library[]}
 */
export function bundledPackages(inputs) {
  const folders = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  return [...folders].sort().map((path) => {
    const { name, version, license } = JSON.parse(readFileSync(join(root, path, "package.json"), "utf8"));
    return { name, version, license, folder: join(root, path) };
  });
}

/**
 * One notice for each library. Where there is a choice of licences, it is the MIT one.
 * @param {Library[]} libraries
 */
export function notices(libraries) {
  return libraries.map(({ name, version, license, folder }) => {
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying)/i.test(file));
    const file = files.find((file) => /mit/i.test(file)) ?? files[0];
    return `## ${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8").trim() : ""}\n`;
  });
}
