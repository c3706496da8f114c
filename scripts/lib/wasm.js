// @ts-check
import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { findBindgen } from "../tools/bindgen.js";
import { ensureRust, ensureWasmOpt } from "../tools/rust.js";
import { linkedCrates, notices } from "./notices.js";
import { root, runQuietly } from "./process.js";
import { unlessFresh } from "./stamp.js";

const TARGET = "wasm32-unknown-unknown";
/** Adds a function that replaces the instance, which is the only cure for a trap. */
const RESET = "--experimental-reset-state-function";
const MODULES = [
  {
    name: "core",
    crate: "kubetide",
    sources: ["src"],
    // Its manifest names no cdylib, or every program that depends on it would link one too.
    verb: ["rustc", "--crate-type", "cdylib"],
    cargo: ["--no-default-features", "--features", "bindings"],
    // Less inlining than the default saves 3 kB of the download.
    rustc: ["--", "-C", "llvm-args=-inline-threshold=100"],
    bindgen: [RESET],
  },
  {
    name: "server",
    crate: "kubetide-server",
    sources: ["server/src", "server/Cargo.toml"],
    verb: ["build"],
    cargo: [],
    rustc: [],
    bindgen: [],
  },
];
/** What rustc emits for this target, and the SIMD that .cargo/config.toml turns on. */
const FEATURES = [
  "bulk-memory",
  "multivalue",
  "mutable-globals",
  "nontrapping-float-to-int",
  "reference-types",
  "sign-ext",
  "simd",
];

/** Compiles each crate to build/NAME: the wasm, its bindings, and inline.js with the wasm as base64. */
export async function buildWasm() {
  /** @type {Promise<void> | undefined} */
  let rust;
  /** @type {Promise<string> | undefined} */
  let bindgen;
  const tools = {
    rust: () => (rust ??= ensureRust().then(ensureWasmOpt)),
    bindgen: () => (bindgen ??= findBindgen()),
  };
  const builds = MODULES.map((module) => {
    const { name, crate, sources } = module;
    const configuration = [
      "Cargo.toml",
      "Cargo.lock",
      ".cargo",
      "scripts/lib/wasm.js",
      "scripts/lib/notices.js",
    ];
    const [inputs, outputs] = [[...sources, ...configuration], [`build/${name}`]];
    const job = { name, title: `Compiling ${crate} to wasm`, inputs, outputs, prepare: tools.rust };
    return unlessFresh(job, () => compile(module, join(root, "build", name), tools.bindgen));
  });
  await Promise.all(builds);
}

/**
 * @param {(typeof MODULES)[number]} module
 * @param {string} folder
 * @param {() => Promise<string>} findCommand Gives the command that writes the bindings.
 */
async function compile({ crate, verb, cargo, rustc, bindgen }, folder, findCommand) {
  const stem = crate.replaceAll("-", "_");
  const compiled = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", TARGET, "release", `${stem}.wasm`);
  const wasm = join(folder, `${stem}_bg.wasm`);

  const crates = linkedCrates(crate, TARGET, cargo);
  // Panic messages hold source paths, and those of this machine should not be published.
  const flags = [...new Set(crates.map(({ folder }) => `--remap-path-prefix=${dirname(folder)}=`))];
  const config = `target.${TARGET}.rustflags=${JSON.stringify(flags)}`;
  // RUSTFLAGS would replace the flags of .cargo/config.toml, and so turn SIMD off.
  const env = { ...process.env, RUSTFLAGS: undefined };
  const build = [
    ...verb,
    "--release",
    "--lib",
    "--package",
    crate,
    ...cargo,
    "--target",
    TARGET,
    "--config",
    config,
    ...rustc,
  ];
  const [command] = await Promise.all([findCommand(), runQuietly("cargo", build, { env })]);
  rmSync(folder, { recursive: true, force: true });
  // With no default path the bindings hold no `import.meta.url`, which bundlers mishandle.
  await runQuietly(command, [
    "--target=web",
    "--omit-default-module-path",
    ...bindgen,
    `--out-dir=${folder}`,
    compiled,
  ]);
  const features = FEATURES.map((feature) => `--enable-${feature}`);
  // An engine optimises a whole function at a time, so a hot loop inlined into a large one stays slow for longer.
  const passes = ["-Os", "--one-caller-inline-max-function-size", "60"];
  await runQuietly("wasm-opt", [
    ...passes,
    "--strip-debug",
    "--strip-producers",
    ...features,
    wasm,
    "-o",
    wasm,
  ]);

  shareImportHash([wasm, join(folder, `${stem}.js`)]);

  writeFileSync(join(folder, "notices.json"), JSON.stringify(notices(crates)));
  writeFileSync(join(folder, "inline.js"), `export default "${readFileSync(wasm, "base64")}";\n`);
  writeFileSync(join(folder, "inline.d.ts"), "declare const base64: string;\nexport default base64;\n");
}

/**
 * wasm-bindgen ends each import's name with a hash of its own, which does not compress. This gives them one hash
 * and a number instead, in the same length. A wasm with other imports still fails to link.
 * @param {string[]} files The wasm, and its bindings.
 */
function shareImportHash(files) {
  const pattern = /(?<=__wbg_\w+_)[\da-f]{16}/g;
  const texts = files.map((file) => readFileSync(file, "latin1"));
  const hashes = [...new Set(texts.flatMap((text) => text.match(pattern) ?? []))];
  const shared = createHash("sha256").update(hashes.join()).digest("hex").slice(0, 13);
  const rename = (/** @type {string} */ hash) => shared + String(hashes.indexOf(hash)).padStart(3, "0");
  for (const [i, file] of files.entries())
    writeFileSync(file, (texts[i] ?? "").replace(pattern, rename), "latin1");
}
