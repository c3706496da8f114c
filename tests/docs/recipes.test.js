// What two recipes promise, checked on their own text. examples.test.js runs them in a browser too.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { QueryObserver } from "@tanstack/react-query";
import { transform } from "esbuild";
import { createTestServer } from "kubetide/testing";
import { root } from "../support/processes.js";
import { readPage } from "./pages.js";

const pod = (name, phase = "Running") => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name },
  status: { phase },
});

/** Runs the block that defines `name`, on a server with two pods. Resolves with the server and the block's exports. */
async function runRecipe(t, name, prelude = "") {
  const server = await createTestServer();
  t.after(() => server.close());
  server.apply([pod("api"), pod("web")]);
  globalThis.cluster = server.connect();
  const { code } = readPage("docs/recipes.md").blocks.find(({ code }) => code.includes(name));
  const source = await transform(prelude + code, { loader: "jsx", jsx: "automatic" });
  // Inside the checkout, so that its imports are found.
  const folder = join(root, "build/tests/recipes");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${name}.js`), source.code);
  return { server, ...(await import(join(folder, `${name}.js`))) };
}

test("a wrapper is built once for each version, even across a new list", async (t) => {
  t.mock.method(console, "log", () => {});
  const prelude = 'export const pods = cluster.watch("pods"); export { modelOf };';
  const { server, modelOf, pods } = await runRecipe(t, "modelOf", prelude);
  await server.settled();
  const [api, web] = pods.entries().map(modelOf);

  server.faults.drop();
  server.apply(pod("web", "Failed"));
  server.faults.compact();
  await server.settled();
  const after = pods.entries().map(modelOf);
  assert.equal(after[0], api);
  assert.deepEqual([web.isRunning, after[1].isRunning], [true, false]);
});

test("a query has one watch while it is observed, and never says live without it", async (t) => {
  const { server, client, watchQuery } = await runRecipe(t, "watchQuery");
  t.after(() => client.clear());
  const started = t.mock.method(globalThis.cluster, "watch");
  const observe = () => new QueryObserver(client, watchQuery("pods")).subscribe(() => {});
  async function shown() {
    await server.settled();
    const { entries, status } = client.getQueryData(watchQuery("pods").queryKey);
    return `${entries.length} ${status.state}`;
  }

  const [leaveFirst, leaveSecond] = [observe(), observe()];
  assert.equal(await shown(), "2 live");
  leaveFirst();
  server.apply(pod("db"));
  await client.invalidateQueries();
  assert.equal(await shown(), "3 live");
  assert.equal(started.mock.callCount(), 1);

  leaveSecond();
  assert.equal(await shown(), "3 stopped");

  // As StrictMode does. The first watch's last word must not replace the second's.
  observe()();
  observe();
  assert.equal(await shown(), "3 live");

  client.clear();
  await server.settled();
  assert.deepEqual(
    new Set(started.mock.calls.map(({ result }) => result.status.state)),
    new Set(["stopped"]),
  );
  assert.deepEqual(client.getQueryCache().getAll(), []);
});
