// @ts-check
import { join } from "node:path";
import { ScriptError, which } from "../lib/process.js";
import { cached, installEnvironment } from "./cache.js";

export async function findNginx() {
  const folder = cached("nginx");
  const find = () => which("nginx", [join(folder, "sbin")]);
  if (!find()) await installEnvironment("nginx.environment.yml", folder);
  const path = find() ?? which("nginx");
  if (path) return path;
  throw new ScriptError(
    "the tests need nginx 1.25.1 or later. Put it on PATH, or install micromamba and try again.",
  );
}
