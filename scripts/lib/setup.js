// @ts-check
// Takes a bare machine and a bare clone to where every test can run.
import { ensureWasmBindgen } from "../tools/bindgen.js";
import { findConda } from "../tools/cache.js";
import { findGuest } from "../tools/guest.js";
import {
  findApiServer,
  findKubectl,
  findNewEtcd,
  findOldApiServer,
  findOldEtcd,
  kubeTool,
} from "../tools/kube.js";
import { findNginx } from "../tools/nginx.js";
import { ensureRust, ensureWasmPack } from "../tools/rust.js";
import { canInstall, describeNeed, missingPrograms, startInstall, thisMachine } from "../tools/system.js";
import { build } from "./build.js";
import { ScriptError, which } from "./process.js";

/**
 * Each finds a tool, or installs it from conda-forge.
 * @param {boolean} slow
 * @returns {(() => Promise<unknown>)[]}
 */
const condaTools = (slow) => [
  findApiServer,
  findKubectl,
  findOldEtcd,
  findNginx,
  ...["etcdctl", "kube-controller-manager", "kube-scheduler", "geckodriver"].map(
    (name) => () => kubeTool(name),
  ),
  ...(slow ? [findOldApiServer] : []),
];

/**
 * Each finds a tool, or unpacks it from Debian's packages.
 * @param {boolean} slow
 */
const debianTools = (slow) => [findNewEtcd, ...(slow ? [findGuest] : [])];

/**
 * A sentence for each tool that is missing and that cannot be installed here. It installs nothing.
 * @param {boolean} slow
 * @param {import("../tools/system.js").Machine} machine
 */
export async function unmetNeeds(slow, machine) {
  const needs = canInstall(machine) ? [] : missingPrograms().map(describeNeed);
  // With nothing to install from, each of these returns or fails at once.
  const finders = [
    ...(findConda() || which("rustup") ? [] : [ensureRust]),
    ...(findConda() ? [] : condaTools(slow)),
    ...(machine.isDebian ? [] : debianTools(slow)),
  ];
  for (const find of finders) await find().catch((error) => needs.push(error.message));
  return needs;
}

/**
 * Installs every tool, so that no two tests install the same one, and builds. Downloads overlap with compiling.
 * @param {{ slow?: boolean, partial?: boolean }} [options] With `partial`, only some tests will run, so a tool
 *   that cannot be installed is left for a test that needs it to fail on.
 */
export async function setUp({ slow = false, partial = false } = {}) {
  const machine = thisMachine();
  const needs = await unmetNeeds(slow, machine);
  if (needs.length > 0 && partial) return build();
  if (needs.length > 0)
    throw new ScriptError(
      ["some tools are missing, and cannot be installed from here:", ...needs].join("\n  - ") +
        "\ndocs/contributing.md lists the tools.",
    );

  const missing = missingPrograms();
  const apt = missing.length > 0 ? await startInstall(missing, machine) : undefined;
  if (missing.includes("cc")) await apt?.installed;
  // Either may install the conda environment that the build uses, so they come first.
  await ensureRust();
  await ensureWasmPack();
  const download = async () => {
    for (const install of [...condaTools(slow), ...debianTools(slow)]) await install();
  };
  await Promise.all([ensureWasmBindgen(), build(), download(), apt?.installed]);
}
