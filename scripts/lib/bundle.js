// @ts-check
import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { runDependency } from "./dependencies.js";
import { root, ScriptError } from "./process.js";
import { unlessFresh } from "./stamp.js";

/** The importable entries. They are split together, so that they share one copy of the library. */
const ENTRIES = {
  index: "www/lib/index.ts",
  slim: "www/lib/slim.ts",
  element: "www/element/index.ts",
  react: "www/react/index.ts",
  testing: "www/testing/index.ts",
};

/** @param {Record<string, string>} entries */
const landed = (entries) =>
  Object.fromEntries(Object.entries(entries).filter(([, path]) => existsSync(join(root, path))));

/** Makes dist/, the folder that is published. */
export function buildPackage() {
  const configuration = ["package.json", "package-lock.json", "tsconfig.json", "scripts/lib/bundle.js"];
  const inputs = ["www", "build/core", "build/server", ...configuration];
  return unlessFresh({ name: "dist", title: "Bundling the package", inputs, outputs: ["dist"] }, async () => {
    rmSync(join(root, "dist"), { recursive: true, force: true });
    mkdirSync(join(root, "dist"));
    copyFileSync(join(root, "build/core/kubetide_bg.wasm"), join(root, "dist/kubetide.wasm"));
    await bundleEntries();
    await writeDeclarations();
  });
}

async function bundleEntries() {
  await bundle({ entryPoints: landed(ENTRIES), splitting: true, external: ["react"] });
  // Apart from the entries: sharing would move the widget into a chunk, which bundlers may drop as unused.
  await bundle({ entryPoints: landed({ dashboard: "www/dashboard/main.ts" }) });
  await bundle({
    entryPoints: landed({ cli: "www/cli/main.ts" }),
    platform: "node",
    splitting: true,
    chunkNames: "cli/[name]-[hash]",
    // Bundled CommonJS libraries load Node's own modules by `require`.
    banner: {
      js: 'import{createRequire as $require}from"node:module";const require=$require(import.meta.url);',
    },
  });
  if (existsSync(join(root, "dist/cli.js"))) chmodSync(join(root, "dist/cli.js"), 0o755);
}

/** @param {import("esbuild").BuildOptions} options */
async function bundle(options) {
  // Imported late: a bare clone has no node_modules when this file loads.
  const { build } = await import("esbuild");
  return build({
    absWorkingDir: root,
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    format: "esm",
    minify: true,
    target: "es2022",
    ...options,
  }).catch(() => {
    throw new ScriptError("bundling failed, for the reasons above");
  });
}

/** Publishes the declarations that the entries reach, and none of the private ones. */
async function writeDeclarations() {
  const emitted = join(root, "build/types");
  rmSync(emitted, { recursive: true, force: true });
  const emit = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck"];
  await runDependency("typescript", "tsc", [...emit, "--rootDir", "www", "--outDir", emitted]);

  const reached = new Set(
    Object.values(landed(ENTRIES)).map((path) => path.replace(/^www\/(.*)\.ts$/, "$1.d.ts")),
  );
  for (const file of reached) {
    const [from, to] = [join(emitted, file), join(root, "dist/types", file)];
    if (file.startsWith(".."))
      throw new ScriptError(`a public type refers to ${file}, which is not published`);
    mkdirSync(dirname(to), { recursive: true });
    copyFileSync(from, to);
    for (const [, path] of readFileSync(from, "utf8").matchAll(/(?:from |import ?\(?)"(\.[^"]*)\.js"/g)) {
      reached.add(posix.join(posix.dirname(file), `${path}.d.ts`));
    }
  }
}
