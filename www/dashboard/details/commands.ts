import type { KubeObject } from "../../lib/index.js";
import { containersOf, defaultContainer } from "../containers.js";
import { groupOf } from "../kinds.js";

/** Groups whose kinds kubectl finds by their names alone. */
const PLAIN_GROUPS = ["", "apps", "batch"];
const ROLLED_OUT = ["deployment", "statefulset", "daemonset"];

/** One word for a POSIX shell. */
export const quote = (word: string): string =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function nextSteps(object: KubeObject, type: string, target: string): string[][] {
  if (type === "pod") {
    const { name = "", status } = defaultContainer(containersOf(object), object) ?? {};
    const container = [target, "--container", name];
    const previous = status?.restartCount ? [["logs", ...container, "--previous"]] : [];
    return [["logs", ...container], ...previous, ["exec", "-it", ...container, "--", "sh"]];
  }
  if (ROLLED_OUT.includes(type))
    return ["status", "history", "undo"].map((verb) => ["rollout", verb, target]);
  if (type === "job") return [["logs", target]];
  if (type === "node") return [[object.spec?.unschedulable ? "uncordon" : "cordon", target]];
  return [];
}

/** The kubectl commands that usually come next for this object. */
export function commandsFor(object: KubeObject, context: string | undefined): string[] {
  const { name, namespace } = object.metadata;
  const [kind, group] = [object.kind.toLowerCase(), groupOf(object.apiVersion)];
  const type = PLAIN_GROUPS.includes(group) ? kind : `${kind}.${group}`;
  const target = `${type}/${name}`;
  const where = [...(context ? ["--context", context] : []), ...(namespace ? ["-n", namespace] : [])];
  return [["describe", target], ...nextSteps(object, type, target)].map((words) =>
    ["kubectl", ...where, ...words].map(quote).join(" "),
  );
}
