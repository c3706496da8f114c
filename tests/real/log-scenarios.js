// What happens to a followed log. node.slow.test.js acts each out on the real node, and recorded.test.js plays
// back what was recorded there. Both expect the same `texts` and `states`.
//
// The pod has the scenario's name, and runs `script`, in which `await_go` waits for one call of `go()`.
// `act` begins once the first line has been delivered. `states` are the last that the log goes through.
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
};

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

/** What a log from `record` has given, to compare with a scenario's `texts` and `states`. */
export const outcomeOf = (seen, scenario) => [seen.texts(), seen.states.slice(-scenario.states.length)];
