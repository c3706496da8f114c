// @ts-check
// Builds the package. With arguments, then runs that script: `node scripts/build.js SCRIPT [ARG...]`.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "./lib/build.js";
import { main, root } from "./lib/process.js";

await main(async ([script, ...args]) => {
  await build();
  if (script === undefined) return;
  // In this process, so that signals and the exit code need no relay.
  const path = resolve(root, script);
  process.argv = [process.execPath, path, ...args];
  await import(pathToFileURL(path).href);
});
