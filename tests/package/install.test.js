// npm clones the last commit and builds it, so this does not see changes that are not committed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../support/processes.js";
import { assertServedLive, createProject, quickCargo, run } from "./project.js";

test("an install from a git URL builds the last commit, and the result runs", async (t) => {
  const project = await createProject(
    "app",
    ["--prefer-offline", `git+${pathToFileURL(root)}`],
    quickCargo(),
  );
  assert.match(await run(project, "npx", ["--no", "--", "kubetide", "--version"]), /^\d+\.\d+\.\d+/);
  await assertServedLive(t, { folder: project }, "/plain.html", ["#library", "kubetide-table", "#worker"]);
});
