// The tarball in Next.js, which this downloads.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { freePort, startProcess } from "../support/processes.js";
import { assertServedLive, createProject, pack, run } from "./project.js";

test("Next.js renders on the server, and then goes live in the browser", async (t) => {
  const project = await createProject("next", [
    "--prefer-offline",
    (await pack()).path,
    "next@16",
    "react@19",
    "react-dom@19",
  ]);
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
