// What a user's page downloads for each entry: bundled, minified and gzipped.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { root } from "../support/processes.js";

const gzipped = (bytes) => gzipSync(bytes, { level: 9 }).length;

async function download(...entries) {
  const contents = entries.map((entry) => `export * from "${entry}";`).join("");
  const options = {
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    external: ["react"],
    logLevel: "error",
  };
  const { outputFiles, warnings } = await build({ ...options, stdin: { contents, resolveDir: root } });
  assert.deepEqual(warnings, []);
  return gzipped(outputFiles[0].contents);
}

function assertWithin(t, bytes, budget) {
  t.diagnostic(`${(bytes / 1000).toFixed(1)} kB of ${budget / 1000} kB`);
  assert.ok(bytes <= budget, `${bytes} bytes is past the budget of ${budget}`);
}

test("kubetide/slim, wasm and JavaScript, is at most 95 kB", async (t) => {
  const wasm = gzipped(readFileSync(join(root, "dist/kubetide.wasm")));
  t.diagnostic(`the wasm is ${(wasm / 1000).toFixed(1)} kB`);
  assertWithin(t, wasm + (await download("kubetide/slim")), 95_000);
});

test("the widget adds at most 38 kB to the library", async (t) => {
  assertWithin(t, (await download("kubetide", "kubetide/element")) - (await download("kubetide")), 38_000);
});

test("the React hook adds at most 2 kB to the library", async (t) => {
  assertWithin(t, (await download("kubetide", "kubetide/react")) - (await download("kubetide")), 2_000);
});
