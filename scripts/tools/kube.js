// @ts-check
// The programs of a real control plane. Only tests and benchmarks need them.
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { output, run, ScriptError, which } from "../lib/process.js";
import { attempt, cached, installEnvironment, versionOf } from "./cache.js";

const environment = cached("kube");

/**
 * The path of a program of kube.environment.yml: in that environment, else on PATH, else installed now.
 * @param {string} name
 * @param {{ wanted?: string, fits?: (path: string) => boolean }} [demand]
 */
export async function kubeTool(name, { wanted = name, fits = () => true } = {}) {
  const find = () =>
    [which(name, [join(environment, "bin")]), which(name)].find((path) => path && fits(path));
  if (!find()) await installEnvironment("kube.environment.yml", environment);
  const path = find();
  if (path) return path;
  throw new ScriptError(`the tests need ${wanted}. Put it on PATH, or install micromamba and try again.`);
}

/** @param {string} path */
const version = (path) => versionOf(output(path, ["--version"]));

/** The release that the tests are written for. */
export function findApiServer() {
  const fits = (/** @type {string} */ path) => version(path) >= versionOf("1.34.0");
  return kubeTool("kube-apiserver", { wanted: "kube-apiserver 1.34 or later", fits });
}

/** The oldest release that kubetide supports. */
export async function findOldApiServer() {
  const folder = cached("kube-old");
  const find = () => which("kube-apiserver", [join(folder, "bin")]);
  if (!find()) await installEnvironment("kube-old.environment.yml", folder);
  const path = find();
  if (path) return path;
  throw new ScriptError("the tests need kube-apiserver 1.24. Install micromamba and try again.");
}

/** A kubectl within the supported skew of that server. */
export function findKubectl() {
  const fits = (/** @type {string} */ path) =>
    versionOf(output(path, ["version", "--client"])) >= versionOf("1.33.0");
  return kubeTool("kubectl", { wanted: "kubectl 1.33 or later", fits });
}

/** An etcd so old that the API server reads every list from it, and sends few bookmarks. */
export function findOldEtcd() {
  const fits = (/** @type {string} */ path) => version(path) < versionOf("3.4.31");
  return kubeTool("etcd", { wanted: "etcd 3.4, older than 3.4.31", fits });
}

/** An etcd on which the API server serves lists from its watch cache, as clusters do. conda-forge has none. */
export async function findNewEtcd() {
  const folder = cached("etcd-3.5");
  const find = () =>
    [process.env.KUBETIDE_ETCD, which("etcd"), which("etcd", [folder])].find(
      (path) => path && version(path) >= versionOf("3.5.13"),
    );
  if (!find() && which("apt-get"))
    await attempt(`Fetching etcd into ${folder}`, () => fetchDebianEtcd(folder));
  const path = find();
  if (path) return path;
  throw new ScriptError(
    "the tests need etcd 3.5.13 or later. Put it on PATH, or set KUBETIDE_ETCD to its path.",
  );
}

/**
 * Unpacks Debian 13's etcd from this machine's Debian mirror. apt gets state of its own, so this needs
 * no root and changes nothing on the system.
 * @param {string} folder
 */
async function fetchDebianEtcd(folder) {
  const sources = output("apt-get", ["indextargets", "--no-release-info", "--format", "$(REPO_URI)"]);
  const mirror = sources.split("\n").find((uri) => /\/debian\/?$/.test(uri));
  if (!mirror) throw new ScriptError("apt has no Debian mirror");
  mkdirSync(folder, { recursive: true });
  const work = mkdtempSync(join(folder, "download-"));
  try {
    mkdirSync(join(work, "lists/partial"), { recursive: true });
    const keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
    writeFileSync(join(work, "sources.list"), `deb [signed-by=${keyring}] ${mirror} trixie main\n`);
    const settings = [
      `Dir::Etc::sourcelist=${work}/sources.list`,
      "Dir::Etc::sourceparts=/dev/null",
      `Dir::State::lists=${work}/lists`,
      `Dir::Cache=${work}`,
      "Acquire::Languages=none",
    ].flatMap((setting) => ["-o", setting]);
    await run("apt-get", ["-qq", ...settings, "update"]);
    await run("apt-get", ["-qq", ...settings, "download", "etcd-server"], { cwd: work });
    const archive = readdirSync(work).find((name) => name.endsWith(".deb")) ?? "";
    await run("dpkg", ["--extract", archive, "unpacked"], { cwd: work });
    renameSync(join(work, "unpacked/usr/bin/etcd"), join(folder, "etcd"));
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
