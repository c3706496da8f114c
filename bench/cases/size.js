import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const pathOf = (specifier) => fileURLToPath(import.meta.resolve(specifier));
const gzipped = (bytes) => gzipSync(bytes, { level: 9 }).length / 1000;

export async function size() {
  const entryPoints = [pathOf("kubetide/slim")];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  const js = gzipped(outputFiles[0].contents);
  const wasm = gzipped(readFileSync(pathOf("kubetide/kubetide.wasm")));
  return [
    {
      work: "`kubetide/slim`, minified and gzipped",
      kubetide: `wasm ${wasm.toFixed(1)} kB, JS ${js.toFixed(1)} kB`,
      goal: "90 kB",
      result: `${(js + wasm).toFixed(1)} kB`,
      hit: js + wasm <= 90,
    },
  ];
}
