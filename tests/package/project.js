// Fresh projects outside the checkout, and the one job that kubetide must do in each.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { launchBrowser, openPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { startHost } from "../support/host.js";
import { root, temporaryFolder } from "../support/processes.js";

const PODS = "/api/v1/namespaces/default/pods";

/** Runs a program and resolves with its stdout. On failure, the error holds all that it printed. */
export async function run(cwd, command, args, env = {}) {
  // npm passes its settings down, and those of the outer `npm test` name the checkout.
  const outer = Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_local_prefix|package)/.test(name),
  );
  const options = { cwd, env: { ...Object.fromEntries(outer), ...env }, maxBuffer: 2 ** 26 };
  try {
    return (await promisify(execFile)(command, args, options)).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** Runs `npm pack`. Resolves with the tarball's `path` and its `files`. */
export async function pack() {
  const folder = temporaryFolder();
  const [report] = JSON.parse(await run(root, "npm", ["pack", "--json", "--pack-destination", folder]));
  return { path: join(folder, report.filename), files: report.files.map((file) => file.path) };
}

/** Makes a project from a folder beside this file, and runs `npm install` in it with `args` and `env`. */
export async function createProject(template, args, env) {
  const folder = temporaryFolder();
  cpSync(new URL(template, import.meta.url), folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "app", private: true, type: "module" }));
  await run(folder, "npm", ["install", "--no-audit", "--no-fund", ...args], env);
  return folder;
}

/** Gives a project one of the checkout's dependencies, without a download. */
export function linkDependency(project, name) {
  symlinkSync(join(root, "node_modules", name), join(project, "node_modules", name));
}

/** Creates a pod with a name never used before, and resolves with the name. */
export async function createPod(plane) {
  const name = `pod-${randomUUID()}`;
  await plane.request("POST", PODS, {
    metadata: { name },
    spec: { containers: [{ name: "app", image: "app" }] },
  });
  return name;
}

/** Opens a page, and checks that each of `parts` (selectors) shows a pod that is made once it is live. */
export async function assertLive(browser, plane, url, parts) {
  const earlier = await createPod(plane);
  const page = await openPage(browser, url);
  const shown = (name) =>
    Promise.all(parts.map((part) => page.locator(part).getByText(name).first().waitFor()));
  try {
    await shown(earlier);
    await shown(await createPod(plane));
  } finally {
    await page.close();
    await plane.request("DELETE", PODS);
    assert.deepEqual(page.errors, []);
  }
}

/** Starts a cluster and serves a site beside it, as `startHost` does with `host`. Then does `assertLive`. */
export async function assertServedLive(t, host, path, parts) {
  const [plane, browser] = await Promise.all([startControlPlane(), launchBrowser()]);
  const { url, close } = await startHost({ api: plane.url, ...host });
  t.after(() => Promise.all([browser.close(), close(), plane.stop()]));
  await assertLive(browser, plane, url + path, parts);
}

/**
 * The environment in which a copy of the checkout compiles soonest: little optimised, and with the checkout's
 * compiled macros. It gets a copy of those, since cargo would take a changed copy's crate for the checkout's own.
 */
export function quickCargo() {
  const folder = temporaryFolder();
  const macros = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "release");
  // cargo compares these files' times, to the nanosecond, which `cpSync` does not keep.
  if (existsSync(macros)) execFileSync("cp", ["-a", macros, folder]);
  return {
    CARGO_TARGET_DIR: folder,
    CARGO_PROFILE_RELEASE_OPT_LEVEL: "1",
    CARGO_PROFILE_RELEASE_LTO: "false",
  };
}
