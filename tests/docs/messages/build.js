import { spawnSync } from "node:child_process";
import { root, temporaryFolder } from "../../support/processes.js";

/** A cause that runs Node on a machine with no tools, and nothing to install them with. */
const onBareMachine = (args) => () => {
  const empty = temporaryFolder();
  const env = { PATH: empty, HOME: empty };
  return spawnSync(process.execPath, args, { cwd: root, env, encoding: "utf8" }).stderr;
};

/** One step of the build, which a checkout that is already built would skip. */
const step = (name) =>
  onBareMachine([
    "-e",
    `import("./scripts/tools/rust.js").then((tools) => tools.${name}()).catch((error) => console.error(error.message))`,
  ]);

export const build = {
  "there is no Rust": step("ensureRust"),
  "there is no wasm-opt": step("ensureWasmOpt"),
  "there is no browser": onBareMachine(["scripts/test.js"]),
};
