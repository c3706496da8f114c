// The crate as another program gets it.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { before, test } from "node:test";
import { ensureRust } from "../../scripts/tools/rust.js";
import { root, startProcess } from "../support/processes.js";

const TARGET = "wasm32-unknown-unknown";
/** The checkout's, so that the dependencies are compiled once. */
const targetFolder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
const read = (path) => readFileSync(join(root, path), "utf8");
const [, version] = /^version = "(.*)"/m.exec(read("Cargo.toml"));
const packaged = join(targetFolder, `package/kubetide-${version}`);

async function cargo(args, { cwd = root, env = {} } = {}) {
  const settings = { ...process.env, CARGO_TARGET_DIR: targetFolder, CARGO_TERM_COLOR: "never", ...env };
  const running = startProcess("cargo", [...args, "--target", TARGET], { cwd, env: settings });
  assert.equal((await running.ended()).code, 0, running.output());
  return running.output();
}

before(async () => {
  await ensureRust();
  await cargo(["package", "--package", "kubetide", "--allow-dirty"]);
});

test("the package holds the sources, the licences and the guide", () => {
  const expected = [
    "Cargo.lock",
    "Cargo.toml",
    "Cargo.toml.orig",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "docs",
    "src",
  ];
  const names = readdirSync(packaged).filter((name) => !name.startsWith(".") && name !== "target");
  assert.deepEqual(names.sort(), expected);
  assert.deepEqual(readdirSync(join(packaged, "docs")), ["rust.md"]);
});

test("the manual's programs compile against it, with their own allocator and none of our exports", async () => {
  const folder = join(root, "build/dependent");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "src"), { recursive: true });
  const [, dependencies] = /```toml\n(.*?)```/s.exec(read("docs/rust.md"));
  const blocks = ["README.md", "docs/rust.md"].flatMap((page) => [
    ...read(page).matchAll(/```rust\n(.*?)```/gs),
  ]);
  assert.ok(blocks.length >= 2);
  writeFileSync(
    join(folder, "Cargo.toml"),
    `package = { name = "dependent", edition = "2024" }
    lib.crate-type = ["cdylib"]
    profile.dev.debug = "line-tables-only"
    profile.dev.package."*".debug = false
    [workspace]
    ${dependencies.replace('"../kubetide"', JSON.stringify(packaged))}`,
  );
  writeFileSync(
    join(folder, "src/lib.rs"),
    `#![allow(dead_code)]
    // A second one would not compile.
    #[global_allocator]
    static ALLOCATOR: std::alloc::System = std::alloc::System;
    #[unsafe(no_mangle)]
    extern "C" fn its_own() -> usize { kubetide::ObjectRef::new("web").name.len() }
    ${blocks.map(([, code], index) => `mod block_${index} {\n${code}}`).join("\n")}`,
  );
  copyFileSync(join(root, "Cargo.lock"), join(folder, "Cargo.lock"));
  await cargo(["build"], { cwd: folder });

  const wasm = new WebAssembly.Module(readFileSync(join(targetFolder, TARGET, "debug/dependent.wasm")));
  const names = WebAssembly.Module.exports(wasm).map(({ name }) => name);
  // wasm-bindgen's own begin with two underscores, and its command removes them.
  assert.deepEqual(names.filter((name) => !name.startsWith("__")).sort(), ["its_own", "memory"]);
});

test("the rustdoc has no broken link, and its examples compile", async () => {
  const env = { RUSTDOCFLAGS: "-D warnings" };
  await cargo(["doc", "--no-deps", "--package", "kubetide"], { env });
  // Every example is `no_run`, so there is nothing to run. One that does not compile still fails.
  const runner = { CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER: "true" };
  const output = await cargo(["test", "--doc", "--package", "kubetide", "--profile", "dev"], { env: runner });
  assert.match(output, /doctests compilation took/);
});
