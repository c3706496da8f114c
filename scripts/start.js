// @ts-check
// `npm start`: the kubetide command, on the demo cluster unless the arguments name a real one.
import { pathToFileURL } from "node:url";
import { build } from "./lib/build.js";
import { main, root } from "./lib/process.js";

await main(async (args) => {
  await build();
  if (!args.some((arg) => /^--(context|kubeconfig|demo)(=|$)/.test(arg))) process.argv.push("--demo");
  // In this process, so that signals and the exit code need no relay.
  await import(pathToFileURL(`${root}dist/cli.js`).href);
});
