// @ts-check
// `npm run lint [-- js|rust] [--fix]`

import { build } from "./lib/build.js";
import { installDependencies, runDependency } from "./lib/dependencies.js";
import { everyStep, main, run, ScriptError } from "./lib/process.js";
import { ensureRust } from "./tools/rust.js";

/** @param {string[]} args */
async function cargo(args) {
  await ensureRust();
  await run("cargo", args);
}

/** @param {string[]} args */
const clippy = (args) => cargo(["clippy", "--quiet", "--workspace", ...args, "--", "-D", "warnings"]);

/** @param {boolean} fix */
async function format(fix) {
  for (const folder of [".", "examples/rust", "scripts/tools/bindgen"]) {
    const crates = folder === "." ? ["--all"] : ["--manifest-path", `${folder}/Cargo.toml`];
    await cargo(["fmt", ...crates, ...(fix ? [] : ["--check"])]);
  }
}

async function checkTypes() {
  // The build checks the product's types as it writes their declarations, unless it has done so already.
  await build();
  await runDependency("typescript", "tsc", ["--project", "scripts"]);
}

await main(async (args) => {
  const unknown = args.find((arg) => !["js", "rust", "--fix"].includes(arg));
  if (unknown) throw new ScriptError(`unknown argument "${unknown}"; use js, rust or --fix`);
  const fix = args.includes("--fix");
  const both = args.includes("js") === args.includes("rust");
  await installDependencies();

  /** @type {Parameters<typeof everyStep>[0]} */
  const steps = [];
  if (both || args.includes("js")) {
    const flags = ["check", "--error-on-warnings", ...(fix ? ["--write"] : [])];
    steps.push(["Biome", () => runDependency("@biomejs/biome", "biome", flags)], ["tsc", checkTypes]);
  }
  if (both || args.includes("rust")) {
    steps.push(
      ["rustfmt", () => format(fix)],
      ["clippy, native", () => clippy(["--all-targets", "--no-default-features"])],
      ["clippy, wasm32", () => clippy(["--target", "wasm32-unknown-unknown", "--all-features"])],
      // These two are left out of `--all-targets`, since their manifest entries say `test = false`.
      [
        "clippy, wasm32 tests",
        () => clippy(["--target", "wasm32-unknown-unknown", "--test=wasm", "--test=stream"]),
      ],
    );
  }
  await everyStep(steps);
});
