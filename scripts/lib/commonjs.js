// @ts-check
// What `require` gets. Only Jest gets a CommonJS copy, and there `import` gets it too. So no program has two copies.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./process.js";

const CURE = 'kubetide: add `testEnvironment: "kubetide/jest"` to your Jest configuration.';

/**
 * @param {Record<string, string>} entries each entry's source, by its name
 * @param {string[]} modules the built entries and their chunks
 * @param {(options: import("esbuild").BuildOptions) => Promise<unknown>} bundle
 */
export async function writeCommonJs(entries, modules, bundle) {
  /** @type {import("esbuild").BuildOptions} */
  const commonJs = { format: "cjs", platform: "node" };
  // File by file, so that the entries still share their chunks.
  await bundle({ ...commonJs, entryPoints: modules, bundle: false, outbase: "dist", outdir: "dist/jest" });
  writeFileSync(join(root, "dist/jest/package.json"), '{ "type": "commonjs" }\n');
  await bundle({
    ...commonJs,
    entryPoints: { environment: "server/testing/jest-environment.ts" },
    outdir: "dist/jest",
    external: ["jest-environment-jsdom"],
    minify: false,
  });

  mkdirSync(join(root, "dist/require"));
  for (const [name, source] of Object.entries(entries)) {
    writeFileSync(join(root, `dist/require/${name}.cjs`), forward(name));
    writeFileSync(join(root, `dist/require/${name}.d.cts`), forwardTypes(source));
  }
}

/**
 * Node and bundlers can `require` the ES module. Jest cannot, and its own error names no cure that works.
 * @param {string} name
 */
function forward(name) {
  return `try {
  module.exports = require("../${name}.js");
} catch (cause) {
  const isJest = globalThis.process?.env.JEST_WORKER_ID && /^(SyntaxError|ERR_REQUIRE_ESM)$/.test(cause.code ?? cause.name);
  throw isJest ? new Error(${JSON.stringify(CURE)}) : cause;
}
`;
}

/** @param {string} source */
function forwardTypes(source) {
  return `// @ts-ignore: before 5.8, TypeScript does not know that an ES module can be required.
export * from "../types/${source.replace(/\.ts$/, ".js")}";
`;
}
