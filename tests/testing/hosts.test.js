// The test server where users run it. Vitest runs the example of docs/testing.md, in tests/docs.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { launchBrowser, openBlankPage } from "../support/browser.js";
import { root } from "../support/processes.js";

test("works in a browser, with more watches than a host gets connections", async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const context = await browser.newContext();
  await context.route("**/*", (route) => {
    const { pathname } = new URL(route.request().url());
    return route.fulfill({ path: join(root, pathname.replace("/static/", "")) }).catch(() => route.abort());
  });
  const page = await openBlankPage(context, "http://localhost");
  const seen = await page.evaluate(async () => {
    const server = await (await import("kubetide/testing")).createTestServer();
    const cluster = server.connect();
    const namespaces = Array.from({ length: 10 }, (_, index) => `team-${index}`);
    const watches = namespaces.map((namespace) => cluster.watch("po", { namespace, as: "table" }));
    for (const watch of watches) watch.on("error", () => {});
    await server.settled();
    server.faults.drop();
    for (const namespace of namespaces) {
      server.apply({
        apiVersion: "v1",
        kind: "Pod",
        metadata: { name: "web", namespace },
        status: { phase: "Running" },
      });
    }
    await server.settled();
    return watches.map((watch) => `${watch.status.state} ${watch.entries()[0]?.cells[2]}`);
  });
  assert.deepEqual([seen, page.errors], [Array(10).fill("live Running"), []]);
});
