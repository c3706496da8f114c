#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { CommandError } from "./error.js";
import { forwardTo } from "./forward.js";
import { openContext } from "./kubectl.js";
import { openBrowser } from "./open.js";
import { HELP, type Options, parseOptions } from "./options.js";
import { startProxy } from "./proxy.js";
import { type Backend, createDashboardServer, listen, type Whereabouts } from "./server.js";

/** This file runs as dist/cli.js. */
const packageRoot = new URL("..", import.meta.url);

async function main(options: Options): Promise<void> {
  if (options.help) return console.log(HELP);
  if (options.version) {
    return console.log(JSON.parse(readFileSync(new URL("package.json", packageRoot), "utf8")).version);
  }
  // Children are ended by "exit" handlers, which a signal's default action would skip.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());

  const [whereabouts, backend] = await (options.demo ? openDemo(options) : openCluster(options));
  const port = await listen(createDashboardServer(packageRoot, whereabouts, backend), options.port);
  const url = `http://127.0.0.1:${port}/${options.namespace ? `?namespace=${options.namespace}` : ""}`;
  console.log(
    `kubetide shows ${options.demo ? "a demo cluster" : `context "${whereabouts.context}"`} at ${url}`,
  );
  console.log("Press Ctrl-C to stop.");
  if (options.open) openBrowser(url);
}

async function openDemo({ namespace, pods }: Options): Promise<[Whereabouts, Backend]> {
  // Loaded late: it holds the in-memory server's wasm.
  const { startDemo } = await import("../demo/index.js");
  return [{ demo: true, namespace }, await startDemo({ pods })];
}

async function openCluster(options: Options): Promise<[Whereabouts, Backend]> {
  const context = await openContext(options);
  const proxy = await startProxy(context.flags);
  // Ctrl-C reaches kubectl too. The pause lets our own signal arrive first, so that it is no failure.
  void proxy.ended.then((error) => setTimeout(fail, 100, error));
  return [
    { demo: false, context: context.name, namespace: options.namespace ?? context.namespace },
    forwardTo(proxy),
  ];
}

function fail(error: unknown): never {
  console.error(error instanceof CommandError ? `kubetide: ${error.message}` : error);
  process.exit(1);
}

try {
  await main(parseOptions(process.argv.slice(2)));
} catch (error) {
  fail(error);
}
