// @ts-check
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ensureRust, ensureWasmBindgen, ensureWasmOpt } from "../tools/rust.js";
import { linkedCrates, notices } from "./notices.js";
import { root, run } from "./process.js";
import { unlessFresh } from "./stamp.js";

const TARGET = "wasm32-unknown-unknown";
/** Adds a function that replaces the instance, which is the only cure for a trap. */
const RESET = "--experimental-reset-state-function";
const MODULES = [
  { name: "core", crate: "kubetide", sources: ["src"], cargo: ["--features", "bindings"], bindgen: [RESET] },
  {
    name: "server",
    crate: "kubetide-server",
    sources: ["server/src", "server/Cargo.toml"],
    cargo: [],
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
  for (const module of MODULES) {
    const { name, crate, sources } = module;
    const inputs = [
      ...sources,
      "Cargo.toml",
      "Cargo.lock",
      ".cargo",
      "scripts/lib/wasm.js",
      "scripts/lib/notices.js",
    ];
    const job = { name, title: `Compiling ${crate} to wasm`, inputs, outputs: [`build/${name}`] };
    await unlessFresh(job, () => compile(module, join(root, "build", name)));
  }
}

/**
 * @param {(typeof MODULES)[number]} module
 * @param {string} folder
 */
async function compile({ crate, cargo, bindgen }, folder) {
  await ensureRust();
  await ensureWasmBindgen();
  await ensureWasmOpt();
  const stem = crate.replaceAll("-", "_");
  const compiled = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", TARGET, "release", `${stem}.wasm`);
  const wasm = join(folder, `${stem}_bg.wasm`);

  const crates = linkedCrates(crate, TARGET, cargo);
  // Panic messages hold source paths, and those of this machine should not be published.
  const flags = [...new Set(crates.map(({ folder }) => `--remap-path-prefix=${dirname(folder)}=`))];
  const config = `target.${TARGET}.rustflags=${JSON.stringify(flags)}`;
  // RUSTFLAGS would replace the flags of .cargo/config.toml, and so turn SIMD off.
  const env = { ...process.env, RUSTFLAGS: undefined };
  await run(
    "cargo",
    ["build", "--release", "--lib", "--package", crate, "--target", TARGET, "--config", config, ...cargo],
    { env },
  );
  rmSync(folder, { recursive: true, force: true });
  // With no default path the bindings hold no `import.meta.url`, which bundlers mishandle.
  await run("wasm-bindgen", [
    "--target",
    "web",
    "--omit-default-module-path",
    ...bindgen,
    "--out-dir",
    folder,
    compiled,
  ]);
  const features = FEATURES.map((feature) => `--enable-${feature}`);
  // An engine optimises a whole function at a time, so a hot loop inlined into a large one stays slow for longer.
  const passes = ["-Os", "--one-caller-inline-max-function-size", "60"];
  await run("wasm-opt", [...passes, "--strip-debug", "--strip-producers", ...features, wasm, "-o", wasm]);

  writeFileSync(join(folder, "notices.json"), JSON.stringify(notices(crates)));
  writeFileSync(join(folder, "inline.js"), `export default "${readFileSync(wasm, "base64")}";\n`);
  writeFileSync(join(folder, "inline.d.ts"), "declare const base64: string;\nexport default base64;\n");
}
