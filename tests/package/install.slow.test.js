// These download Next.js and compile the crates afresh, which takes minutes: `npm test -- package --slow`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { startHost } from "../support/host.js";
import { freePort, root, startProcess } from "../support/processes.js";
import { assertLive, createProject, pack, run } from "./project.js";

async function assertServedLive(t, host, path, parts) {
  const [plane, browser] = await Promise.all([startControlPlane(), launchBrowser()]);
  const { url, close } = await startHost({ api: plane.url, ...host });
  t.after(() => Promise.all([browser.close(), close(), plane.stop()]));
  await assertLive(browser, plane, url + path, parts);
}

test("Next.js renders on the server, and then goes live in the browser", async (t) => {
  const project = await createProject("next", [(await pack()).path, "next@16", "react@19", "react-dom@19"]);
  const next = join(project, "node_modules/.bin/next");
  const env = { NEXT_TELEMETRY_DISABLED: "1" };
  await run(project, next, ["build"], env);

  const port = await freePort();
  const site = `http://127.0.0.1:${port}`;
  const options = { cwd: project, env: { ...process.env, ...env } };
  const server = startProcess(next, ["start", "--hostname=127.0.0.1", `--port=${port}`], options);
  t.after(() => server.kill());
  assert.match(await (await server.until(() => fetch(site))).text(), /<p id="state">connecting<\/p>/);
  await assertServedLive(t, { site }, "/", ["#hook", "kubetide-table"]);
});

test("an install from a git URL builds the last commit, and the result runs", async (t) => {
  const project = await createProject("app", [`git+${pathToFileURL(root)}`]);
  assert.match(await run(project, "npx", ["--no", "--", "kubetide", "--version"]), /^\d+\.\d+\.\d+/);
  await assertServedLive(t, { folder: project }, "/plain.html", ["#library", "kubetide-table", "#worker"]);
});
