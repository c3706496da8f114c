// The code and the message of each fault of a log. Those that a watch can have too are worded by the library.
import type { KubetideError } from "../lib/errors/error.js";
import type { Fault } from "../lib/errors/fault.js";
import { CHECK_URL, explain, quoteAnswer, type Words } from "../lib/errors/words.js";
import type { Settings } from "../lib/options/connect.js";

/** What is followed: a pod, or the pods of a selector. */
type LogPlan = { namespace: string; container?: string | undefined; staleAfterMs: number } & (
  | { pod: string }
  | { labelSelector: string }
);

const NO_LOG_CURES: Record<number, string> = {
  204: "The pod has no node yet.",
  404: "Its node does not know the pod, as while a kubelet starts. If that lasts, check the node.",
};

export function explainLog(
  fault: Fault,
  plan: LogPlan,
  settings: Settings,
  retrying: boolean,
): KubetideError {
  const subject = {
    resource: "pods/log",
    namespace: plan.namespace,
    title: "pod" in plan ? `the log of pod "${plan.pod}"` : `the logs of pods "${plan.labelSelector}"`,
    describe: () => describe(fault, plan, settings.url),
  };
  return explain(fault, subject, settings, retrying);
}

function describe(fault: Fault, { container, staleAfterMs }: LogPlan, url: string): Words | undefined {
  const { detail, httpStatus } = fault;
  const said = quoteAnswer(fault, url);
  switch (fault.cause) {
    case "no-pod":
      return ["not-found", "there is no such pod. Check `namespace` and `pod`."];
    case "pod-deleted":
      return ["not-found", "the pod was deleted."];
    case "pod-replaced":
      return [
        "not-found",
        "the pod was deleted, and another has its name. Call `followLog` again to follow that one.",
      ];
    case "no-containers":
      return ["invalid", "the pod has no `spec.containers`."];
    case "unknown-container":
      return ["invalid", `the pod has no container "${container}". Set \`container\` to one of ${detail}.`];
    case "container-needed":
      return ["invalid", `the pod has several containers. Set \`container\` to one of ${detail}.`];
    case "no-such-container":
      return ["invalid", `no pod has a container "${container}". Set \`container\` to one of ${detail}.`];
    case "too-many-pods":
      return [
        "limit",
        `more than ${detail} pods match, and the others are not followed. Raise \`maxPods\`, or narrow \`labelSelector\`.`,
      ];
    case "not-started":
      return ["not-found", `${detail}. Its lines will come when it does.`];
    case "never-started":
      return ["not-found", `the pod ended before container "${detail}" started.`];
    case "no-previous-log":
      return ["not-found", `container "${detail}" has not restarted, so it has no previous log.`];
    case "no-log":
      return ["not-found", `${said} ${NO_LOG_CURES[httpStatus] ?? "Check the pod's status."}`];
    case "node-error":
      return ["server", `the node sent "${detail}" in place of a log. Check its kubelet.`];
    case "log-damaged":
      return ["server", `the node cannot read the log's file (${detail}). Its next line may mend that.`];
    case "node-down":
      return ["server", `${said} It cannot reach the pod's kubelet. Check the pod's node.`];
    case "node-refusal":
      return [
        "server",
        `the pod's kubelet refused the API server (${detail}). Your login is not the cause. Check the kubelet's authentication, and the API server's client certificate for it.`,
      ];
    case "pod-silence":
      return ["timeout", `${url} was silent for ${staleAfterMs} ms. Check the network and the API server.`];
    case "log-gone":
      return ["not-found", `the node no longer has all of the log of container "${detail}".`];
    case "log-silence":
      return [
        "timeout",
        `the server was silent for ${staleAfterMs} ms. Check the network and the pod's node.`,
      ];
    case "log-behind":
      return [
        "timeout",
        `it was last known to be complete over ${staleAfterMs} ms ago. Check the network, and that the lines are read as fast as they are written.`,
      ];
    case "unsteady-end":
      return ["network", "each reply ends at another place. Check the timeouts of any proxy on the way."];
  }
  if (httpStatus === 403)
    return ["forbidden", `${said} Grant the verb get on "pods" and "pods/log" in this namespace.`];
  // A gateway that does not know the path says nothing about the pod.
  return [400, 404, 405, 422].includes(httpStatus) ? ["protocol", `${said} ${CHECK_URL}`] : undefined;
}
