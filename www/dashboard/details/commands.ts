import { groupOf } from "../../lib/discovery/names.js";
import type { KubeObject } from "../../lib/index.js";
import { containersOf, defaultContainer } from "../containers.js";
import type { KubeContext } from "../site.js";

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

/**
 * The start of a command that acts on this context's cluster from any terminal. Where no kubeconfig is known,
 * it goes through the page's own address, with none of the user's credentials.
 */
function kubectlFor({ kubectl, url }: KubeContext, origin: string): string {
  const flags = kubectl?.flags ?? ["--kubeconfig", "/dev/null", "--server", origin + url];
  const variable = kubectl?.KUBECONFIG ? [`KUBECONFIG=${quote(kubectl.KUBECONFIG)}`] : [];
  return [...variable, "kubectl", ...flags.map(quote)].join(" ");
}

/** The kubectl commands that usually come next for this object. `where` chooses the cluster, and `what` follows it. */
export function commandsFor(
  object: KubeObject,
  context: KubeContext,
  origin: string,
): { where: string; what: string }[] {
  const { name, namespace } = object.metadata;
  const [kind, group] = [object.kind.toLowerCase(), groupOf(object.apiVersion)];
  const type = PLAIN_GROUPS.includes(group) ? kind : `${kind}.${group}`;
  const target = `${type}/${name}`;
  const where = kubectlFor(context, origin);
  return [["describe", target], ...nextSteps(object, type, target)].map((words) => ({
    where,
    what: [...(namespace ? ["-n", namespace] : []), ...words].map(quote).join(" "),
  }));
}
