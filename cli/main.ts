#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { openContexts, openDemo } from "./clusters.js";
import { CommandError } from "./error.js";
import { openBrowser } from "./open.js";
import { HELP, type Options, parseOptions } from "./options.js";
import { clusterInfo, createDashboardServer, listen } from "./server.js";
import { print, warn } from "./terminal.js";

/** This file runs as dist/cli.js. */
const packageRoot = new URL("..", import.meta.url);

async function main(options: Options): Promise<void> {
  if (options.help) return console.log(HELP);
  if (options.version) {
    return console.log(JSON.parse(readFileSync(new URL("package.json", packageRoot), "utf8")).version);
  }
  // Children are ended by "exit" handlers, which a signal's default action would skip.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());

  const clusters = await (options.demo ? openDemo(options) : openContexts(options, kubectlEnded));
  const { context } = clusterInfo(clusters, options);
  const port = await listen(createDashboardServer(packageRoot, clusters, options), options.port);
  const url = `http://127.0.0.1:${port}/${options.namespace ? `?namespace=${options.namespace}` : ""}`;
  print(`kubetide shows ${options.demo ? "a demo cluster" : `context "${context}"`} at ${url}`);
  print("Press Ctrl-C to stop.");
  if (options.open) openBrowser(url);
}

function kubectlEnded(end: number | string): void {
  const why = typeof end === "number" ? `code ${end}` : end;
  // Ctrl-C reaches kubectl too. The pause lets our own signal arrive first, so that it is no failure.
  setTimeout(fail, 100, new CommandError(`kubectl proxy ended (${why}). Start kubetide again.`));
}

function fail(error: unknown): never {
  if (error instanceof CommandError) warn(error.message);
  else console.error(error);
  process.exit(1);
}

try {
  await main(parseOptions(process.argv.slice(2)));
} catch (error) {
  fail(error);
}
