import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { output } from "../../scripts/lib/process.js";
import { root, temporaryFolder } from "./processes.js";

/** A temporary folder with the files that a bare clone has, as they are now. */
export function copyTrackedFiles() {
  const copy = temporaryFolder();
  for (const path of output("git", ["ls-files", "-z"]).split("\0"))
    if (path && existsSync(join(root, path))) cpSync(join(root, path), join(copy, path));
  return copy;
}
