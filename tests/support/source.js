import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { root } from "./processes.js";

/**
 * Imports a TypeScript module that the package does not export, by its path in the checkout. The bundle
 * goes to a folder of the test's own in build/tests/, which is not published.
 *
 *     const { rankText } = await importSource("www/ui/rank.ts");
 */
export async function importSource(path) {
  const outfile = join(root, "build/tests", basename(process.argv[1]), path.replace(/\.ts$/, ".js"));
  const options = { bundle: true, format: "esm", platform: "node", target: "es2022", packages: "external" };
  await build({ ...options, absWorkingDir: root, entryPoints: [path], outfile });
  return import(pathToFileURL(outfile).href);
}
