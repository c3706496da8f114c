// @ts-check
// Unpacks Debian's packages into a folder, from this machine's Debian mirror. apt gets state of its own,
// so this needs no root, changes nothing on the system, and can take from any release.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { output, runQuietly, ScriptError } from "../lib/process.js";

const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

/**
 * `folder` appears only once it is whole.
 * @param {string} folder
 * @param {{ release: string, alone: string[], withDependencies?: string[] }} packages
 *   Each is a name, or one of apt's patterns.
 */
export async function unpackDebian(folder, { release, alone, withDependencies = [] }) {
  const sources = output("apt-get", ["indextargets", "--no-release-info", "--format", "$(REPO_URI)"]);
  const mirror = sources.split("\n").find((uri) => /\/debian\/?$/.test(uri));
  if (!mirror) throw new ScriptError("there is no apt with a Debian mirror");
  mkdirSync(dirname(folder), { recursive: true });
  const work = mkdtempSync(`${folder}-download-`);
  const archives = join(work, "archives");
  const settings = [
    `Dir::Etc::sourcelist=${work}/sources.list`,
    "Dir::Etc::sourceparts=/dev/null",
    `Dir::State::lists=${work}/lists`,
    // No package counts as installed.
    "Dir::State::status=/dev/null",
    `Dir::Cache=${work}`,
    "Debug::NoLocking=true",
    "Acquire::Languages=none",
  ].flatMap((setting) => ["-o", setting]);
  const apt = (/** @type {string[]} */ ...args) =>
    runQuietly("apt-get", ["-qq", ...settings, ...args], { cwd: archives });
  try {
    for (const name of ["lists", "archives"]) mkdirSync(join(work, name, "partial"), { recursive: true });
    writeFileSync(join(work, "sources.list"), `deb [signed-by=${KEYRING}] ${mirror} ${release} main\n`);
    await apt("update");
    if (withDependencies.length > 0)
      await apt("install", "--download-only", "--no-install-recommends", ...withDependencies);
    await apt("download", ...alone);
    for (const name of readdirSync(archives).filter((name) => name.endsWith(".deb")))
      await runQuietly("dpkg", ["--extract", join(archives, name), join(work, "unpacked")]);
    if (!existsSync(folder)) renameSync(join(work, "unpacked"), folder);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
