// What happens to a followed log. node.slow.test.js acts each out on the real node, and recorded.test.js plays
// back what was recorded there. Both expect the same `texts`, `states` and `errors`.
//
// The pod has the scenario's name, and runs `script`, in which `await_go` waits for one call of `go()`.
// `prepare` comes before the log is followed, with `options`. `act` begins once the first line has been delivered,
// or at once with `beginsUnread`. `states` are the last that the log goes through, and each of `errors` is met.
import { connect } from "kubetide";
import { record } from "../logs/setup.js";

const numbered = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => String(from + index));

/** Below the 200 kB that "rotation" writes, and above what the others do. */
export const LOG_MAX_SIZE = "128Ki";

export const podScenarios = {
  "long-lines": {
    title: "a line of several records comes whole, and so does a last line with no line break",
    script: `echo first; await_go; printf '%040000d\\n' 7; printf 'é 日本\\n\\nno line break'`,
    act: ({ go }) => go(),
    texts: ["first", `${"0".repeat(39_999)}7`, "é 日本", "", "no line break"],
    states: ["stopped"],
  },
  crash: {
    title: "a crash is followed into the next run",
    script: `
      if [ -e /signals/crashed ]; then echo again; await_go; echo done; exit 0; fi
      touch /signals/crashed; echo first; await_go; echo boom; exit 1`,
    restartPolicy: "OnFailure",
    async act({ go, untilText }) {
      await go();
      await untilText("(restarted) again");
      await go();
    },
    texts: ["first", "boom", "(restarted) again", "done"],
    states: ["stopped"],
  },
  outage: {
    title: "lines that are written during an outage come once",
    script: "seq 1 50; await_go; seq 51 100; await_go",
    async act({ go, proxy, untilState, untilNodeLog }) {
      await untilState("live");
      await proxy.kill();
      await untilState("stale");
      await go();
      await untilNodeLog(/^100$/m);
      await proxy.start();
    },
    texts: numbered(1, 100),
    states: ["stale", "live"],
  },
  rotation: {
    title: "lines that are rotated away during an outage are a gap",
    script: "echo first; await_go; printf '%0999d\\n' $(seq 1 200); await_go; echo after; await_go",
    async act({ go, proxy, untilState, untilNodeLog }) {
      await untilState("live");
      await proxy.kill();
      await go();
      await untilNodeLog(/^[\d\n]*$/);
      await go();
      await untilNodeLog(/^after\n$/);
      await proxy.start();
    },
    texts: ["first", "(gap) after"],
    states: ["stale", "live"],
  },
  "tail-inside-line": {
    title: "a tail that begins inside a line gives that line",
    script: "echo first; printf '%030000d' 0; sleep 4; printf '%010000d\\n' 1; await_go; echo next; await_go",
    prepare: ({ untilNodeLog }) => untilNodeLog(/1\n$/),
    options: { tailLines: 1 },
    act: ({ go }) => go(),
    texts: [`${"0".repeat(39_999)}1`, "next"],
    states: ["live"],
  },
  "damaged-start": {
    title: "a file with a damaged start gives its tail, and is followed on",
    script: "seq 1 50; await_go; echo 51; await_go",
    async prepare({ node, name, untilNodeLog }) {
      await untilNodeLog(/^50$/m);
      await node.damageLog(name);
    },
    options: { tailLines: 2 },
    act: ({ go }) => go(),
    texts: numbered(49, 51),
    states: ["live"],
  },
  "endless-line": {
    title: "a line with no end is pending, is cut at the limit, and does not hide the next",
    // It outlasts a follow, so that later requests begin inside it.
    script: `
      echo first; printf '%030000d' 0; await_go; printf '%060000d' 0
      for pause in 17 5; do sleep $pause; printf '%016384d' 0; done
      sleep 5; echo; echo next; await_go`,
    async act({ go, untilSeen }) {
      await untilSeen(({ log }) => log.pending[0]?.text.length === 16_384);
      await go();
    },
    texts: ["first", `(truncated) ${"0".repeat(65_536)}`, "next"],
    states: ["live"],
  },
};

const STARTING = /answered 404.*as while a kubelet starts/;
const REFUSALS = [401, 403].map((status) => new RegExp(`kubelet refused the API server \\(${status}`));

/** These disturb the whole node, so they run one at a time. */
export const nodeScenarios = {
  "kubelet-restart": {
    title: "lines that are written while the kubelet is down come once",
    script: "seq 1 50; await_go; seq 51 100; await_go",
    async act({ go, node, untilState }) {
      await untilState("live");
      await node.stopKubelet();
      await untilState("stale");
      await go();
      await node.startKubelet();
    },
    texts: numbered(1, 100),
    states: ["stale", "live"],
  },
  "finished-pod": {
    title: "a finished pod's log outlasts the 404 of a kubelet that starts",
    script: "echo done",
    async prepare({ node, untilPhase }) {
      await untilPhase("Succeeded");
      await node.stopKubelet();
    },
    // Asking this often, it meets the seconds in which the kubelet does not know the pod.
    backoff: { maxMs: 500 },
    beginsUnread: true,
    async act({ node, untilError }) {
      await untilError(/Check the pod's node/);
      await node.startKubelet();
    },
    texts: ["done"],
    states: ["stopped"],
    errors: [/Check the pod's node/, STARTING],
  },
  "kubelet-refusal": {
    title: "a kubelet's own 401 and 403 blame the node, and ask for no new token",
    script: "echo first; await_go; echo after; await_go",
    backoff: { maxMs: 2000 },
    async act({ go, node, untilError }) {
      await node.restartKubelet({
        authentication: { anonymous: { enabled: false }, webhook: { enabled: true } },
      });
      await untilError(REFUSALS[0]);
      await node.restartKubelet({ authorization: { mode: "Webhook" } });
      await untilError(REFUSALS[1]);
      await go();
      await node.restartKubelet();
    },
    texts: ["first", "after"],
    states: ["stale", "live"],
    errors: REFUSALS,
  },
  "lost-node": {
    title: "a log is stale while its node is lost, and then goes on",
    script: "seq 1 50; await_go; seq 51 100; await_go",
    async act({ go, node, untilState }) {
      await untilState("live");
      node.pause();
      await untilState("stale").finally(() => node.resume());
      await go();
    },
    texts: numbered(1, 100),
    states: ["stale", "live"],
  },
};

export const outcomeOf = ({ texts, states, errors = [] }) => ({ texts, states, errors, newTokens: 0 });

/** Follows a scenario's pod as `record` does, and adds its `cluster`, and `outcome()` to compare with `outcomeOf`. */
export function followScenario(name, { options, backoff, states, errors = [] }, connection) {
  let newTokens = 0;
  const headers = ({ refresh }) => {
    if (refresh) newTokens++;
  };
  const cluster = connect({ ...connection, backoff, headers });
  const seen = record(cluster, { namespace: "default", pod: name, ...options });
  const outcome = () => ({
    texts: seen.texts(),
    states: seen.states.slice(-states.length),
    errors: errors.filter((pattern) => seen.errors.some(({ message }) => pattern.test(message))),
    newTokens,
  });
  return { ...seen, cluster, outcome };
}
