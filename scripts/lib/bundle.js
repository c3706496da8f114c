// @ts-check
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { writeCommonJs } from "./commonjs.js";
import { runDependency } from "./dependencies.js";
import { Models } from "./models.js";
import { bundledPackages, notices } from "./notices.js";
import { root, ScriptError } from "./process.js";
import { digest, unlessFresh } from "./stamp.js";

/** The importable entries. They are split together, so that they share one copy of the library. */
const ENTRIES = {
  index: "www/lib/index.ts",
  slim: "www/lib/slim.ts",
  element: "www/element/index.ts",
  react: "www/react/index.ts",
  kinds: "www/kinds/index.ts",
  kube: "www/kube/index.ts",
  logs: "www/logs/index.ts",
  query: "www/query/index.ts",
  tabs: "www/tabs/index.ts",
  vue: "www/vue/index.ts",
  testing: "server/testing/index.ts",
};

/**
 * Lit's browser build reads these globals as it loads, which would make importing the widget throw on a
 * server. Its server build is larger, and sets globals of its own.
 * @type {import("esbuild").Plugin}
 */
const litOnServers = {
  name: "lit-on-servers",
  setup(build) {
    const fallbacks = "const { HTMLElement = class {}, document = { createTreeWalker() {} } } = globalThis;";
    build.onLoad({ filter: /(reactive-element|lit-html)\.js$/ }, ({ path }) => ({
      contents: fallbacks + readFileSync(path, "utf8"),
    }));
  },
};

/**
 * wasm-bindgen's code uses these two as it loads. Without this check, jsdom gives a bare ReferenceError.
 * @type {import("esbuild").Plugin}
 */
const checkTextCodecs = {
  name: "check-text-codecs",
  setup(build) {
    const check = `import { requireGlobals } from "../../www/lib/live/globals.js";
      requireGlobals(["TextDecoder", "TextEncoder"]);`;
    build.onLoad({ filter: /build.core.kubetide\.js$/ }, ({ path }) => ({
      contents: check + readFileSync(path, "utf8"),
    }));
  },
};

/**
 * To esbuild, the widget's html`…` and css`…` are only strings, whose indentation and comments it would keep.
 * @type {import("esbuild").Plugin}
 */
const minifyLitTemplates = {
  name: "minify-lit-templates",
  setup(build) {
    // Without `charset` an arrow would become a CSS escape, which a template literal cannot hold.
    const minify = (/** @type {string} */ css) =>
      build.esbuild.transformSync(css, { loader: "css", minify: true, charset: "utf8" }).code;
    build.onLoad({ filter: /www.(ui|element).[\w-]+\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8")
        .replace(/^ +/gm, "")
        .replace(/(?<=\bcss`)[^`]+/, minify),
      loader: "ts",
    }));
  },
};

/** Makes dist/, the folder that is published. */
export function buildPackage() {
  const configuration = ["package.json", "package-lock.json", "tsconfig.json", "scripts/lib"];
  const inputs = [
    "www",
    "cli",
    "server/testing",
    "server/demo",
    "build/core",
    "build/server",
    ...configuration,
  ];
  return unlessFresh({ name: "dist", title: "Bundling the package", inputs, outputs: ["dist"] }, async () => {
    rmSync(join(root, "dist"), { recursive: true, force: true });
    mkdirSync(join(root, "dist"));
    copyFileSync(join(root, "build/core/kubetide_bg.wasm"), join(root, "dist/kubetide.wasm"));
    copyFileSync(join(root, "www/element/custom-elements.json"), join(root, "dist/custom-elements.json"));
    writeNotices([...(await bundleEntries()), ...(await writeDeclarations())]);
  });
}

/** Returns the files that went in. */
async function bundleEntries() {
  const entries = await bundle({
    entryPoints: ENTRIES,
    splitting: true,
    external: ["react", "vue"],
    plugins: [litOnServers, checkTextCodecs, minifyLitTemplates],
  });
  await writeCommonJs(ENTRIES, Object.keys(entries.metafile?.outputs ?? {}), bundle);
  // Apart from the entries: sharing would move the widget into a chunk, which bundlers may drop as unused.
  const dashboard = await bundle({ entryPoints: { dashboard: "www/dashboard/main.ts" } });
  const command = await bundle({
    entryPoints: { cli: "cli/main.ts" },
    platform: "node",
    splitting: true,
    chunkNames: "cli/[name]-[hash]",
    // Bundled CommonJS libraries load Node's own modules by `require`.
    banner: {
      js: 'import{createRequire as $require}from"node:module";const require=$require(import.meta.url);',
    },
  });
  chmodSync(join(root, "dist/cli.js"), 0o755);
  return [entries, dashboard, command].flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {}));
}

/** @param {string[]} inputs */
function writeNotices(inputs) {
  const crates = ["build/core/notices.json", "build/server/notices.json"].flatMap((path) =>
    JSON.parse(readFileSync(join(root, path), "utf8")),
  );
  const all = new Set([...notices(bundledPackages(inputs)), ...crates]);
  writeFileSync(join(root, "dist/NOTICES.txt"), ["kubetide includes these libraries.\n", ...all].join("\n"));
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
    metafile: true,
    minify: true,
    define: { KUBETIDE_BUILD: JSON.stringify(digest(["www/lib", "www/tabs", "build/core"]).slice(0, 16)) },
    target: "es2022",
    ...options,
  }).catch(() => {
    throw new ScriptError("bundling failed, for the reasons above");
  });
}

/** Publishes the declarations that the entries reach, and none of the private ones. Returns those of others. */
async function writeDeclarations() {
  const emitted = join(root, "build/types");
  rmSync(emitted, { recursive: true, force: true });
  // tsc also checks the types here, so a mismatch between Rust and TypeScript fails the build.
  const emit = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly"];
  await runDependency("typescript", "tsc", [...emit, "--rootDir", ".", "--outDir", emitted]);

  const models = new Models();
  const reached = new Set(Object.values(ENTRIES).map((path) => path.replace(/\.ts$/, ".d.ts")));
  for (const file of reached) {
    const [from, to] = [join(emitted, file), join(root, "dist/types", file)];
    if (file.startsWith("build/"))
      throw new ScriptError(`a public type refers to ${file}, which is not published`);
    mkdirSync(dirname(to), { recursive: true });
    const text = readFileSync(from, "utf8");
    // Users' settings may not include this library yet.
    const header = text.includes("[Symbol.dispose]") ? '/// <reference lib="esnext.disposable" />\n' : "";
    writeFileSync(to, header + models.adopt(text, to));
    for (const [, path] of text.matchAll(/(?:from |import ?\(?)"(\.[^"]*)\.js"/g)) {
      reached.add(posix.join(posix.dirname(file), `${path}.d.ts`));
    }
  }
  return models.copied;
}
