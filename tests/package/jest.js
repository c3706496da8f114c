// What each supported Jest must do with the tarball.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "./project.js";

const AS_MODULES = ["--experimental-vm-modules"];
/** As it stands in the report's JSON. */
const LINE = /kubetide: [^"]*`testEnvironment: \\"kubetide\/jest\\"`/;

/** Resolves with Jest's report, once it has exited by itself. If a test fails, it rejects with the report. */
export async function runJest(project, args, nodeFlags = []) {
  const jest = ["node_modules/jest/bin/jest.js", "--json", "--runInBand", "--testTimeout=60000"];
  return JSON.parse(await run(project, process.execPath, [...nodeFlags, ...jest, ...args]));
}

/** `project()` gives a folder that has the tarball, Jest, its jsdom environment, React and Testing Library. */
export function testJest(project) {
  function runSpec(name, config, nodeFlags) {
    cpSync(new URL(`jest/${name}.spec.js`, import.meta.url), join(project(), `${name}.spec.js`));
    const all = { testMatch: [`<rootDir>/${name}.spec.js`], transform: {}, ...config };
    return runJest(project(), ["--config", JSON.stringify(all)], nodeFlags);
  }

  test("with the one line, tests that require kubetide pass", async () => {
    assert.equal((await runSpec("entries", { testEnvironment: "kubetide/jest" })).numPassedTests, 7);
  });

  test("with the one line, tests that are ES modules pass", async () => {
    assert.equal(
      (await runSpec("module", { testEnvironment: "kubetide/jest" }, AS_MODULES)).numPassedTests,
      1,
    );
  });

  test("Jest's node environment needs only the condition", async () => {
    const testEnvironmentOptions = { customExportConditions: ["node", "kubetide-jest"] };
    assert.equal((await runSpec("module", { testEnvironmentOptions }, AS_MODULES)).numPassedTests, 1);
  });

  test("without the line, the error names it", async () => {
    await assert.rejects(runSpec("entries", { testEnvironment: "jsdom" }), LINE);
    await assert.rejects(runSpec("module", { testEnvironment: "jsdom" }, AS_MODULES), LINE);
  });
}
