// Kubeconfigs for tests, each in a folder of its own.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../support/processes.js";

/** Calls `change` on the kubeconfig at `from`, and saves the result at `to`. Returns `to`. */
export function editKubeconfig(from, change, to = from) {
  const config = JSON.parse(readFileSync(from, "utf8"));
  change(config);
  writeFileSync(to, JSON.stringify(config));
  return to;
}

/** A copy of the admin's kubeconfig after `change`. */
export function adminKubeconfig(plane, change) {
  return editKubeconfig(plane.users.admin.kubeconfig, change, join(temporaryFolder(), "kubeconfig"));
}

/** Adds a context with a user of its own, on the cluster "test" unless `context` names another. */
export function addContext(config, name, user, context = {}) {
  config.users.push({ name, user });
  config.contexts.push({ name, context: { cluster: "test", user: name, ...context } });
}
