// @ts-check
// The programs of a real control plane. Only tests and benchmarks need them.
import { join } from "node:path";
import { output, ScriptError, which } from "../lib/process.js";
import { attempt, cached, installEnvironment, versionOf } from "./cache.js";
import { unpackDebian } from "./debian.js";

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
  const folder = cached("etcd-trixie");
  const find = () =>
    [process.env.KUBETIDE_ETCD, which("etcd"), which("etcd", [join(folder, "usr/bin")])].find(
      (path) => path && version(path) >= versionOf("3.5.13"),
    );
  if (!find() && which("apt-get"))
    await attempt(`Fetching etcd into ${folder}`, () =>
      unpackDebian(folder, { release: "trixie", alone: ["etcd-server"] }),
    );
  const path = find();
  if (path) return path;
  throw new ScriptError(
    "the tests need etcd 3.5.13 or later. Put it on PATH, or set KUBETIDE_ETCD to its path.",
  );
}
