import { ROLLED_OUT, service, workload } from "./stage.js";

/** The scenario for the cluster's only node, real or stand-in. `podSpec(stage)` gives a pod that runs there. */
export const lostNode = (name, podSpec) => ({
  title: "a lost node, with a Deployment, a DaemonSet, a Service and a bare pod",
  subject: "Deployment/web",
  steps: [
    {
      async act(stage) {
        const labels = { app: "agent" };
        const spec = podSpec(stage);
        await stage.create("Deployment/web", workload(spec));
        await stage.create("DaemonSet/agent", {
          spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
        });
        await stage.create("Pod/bare", { spec });
        await stage.create("Service/web", service());
      },
      ...ROLLED_OUT,
      pods: ["ok", "ok", "ok"],
    },
    {
      act: (stage) => stage.node.pause(),
      truth: (stage) => Promise.all([stage.expectEvent(/NodeNotReady/), stage.expectEndpoints(0)]),
      own: "waiting",
      pods: ["failing", "failing", "failing"],
      worst: /^failing Node\/\S+: .*Kubelet stopped posting/,
      listed: [`Node/${name}`],
    },
    { act: (stage) => stage.node.resume(), ...ROLLED_OUT, pods: ["ok", "ok", "ok"] },
  ],
});
