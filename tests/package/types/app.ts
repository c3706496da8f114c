import type { Deployment } from "kubernetes-types/apps/v1.js";
import type { Pod } from "kubernetes-types/core/v1.js";
import { connect, KubetideError, type Watch } from "kubetide";
import "kubetide/element";
import { useWatch } from "kubetide/react";
import { connect as connectSlim } from "kubetide/slim";
import { createTestServer } from "kubetide/testing";

declare const deployment: Deployment;
declare const pod: Pod;

const cluster = connect();
const pods: Watch<Pod> = cluster.watch<Pod>("pods", {
  namespace: deployment.metadata?.namespace,
  labelSelector: deployment.spec?.selector,
  filter: (pod) => pod.status?.phase === "Running",
});
pods.on("modified", (event) => event.previous?.spec?.containers[0]?.image satisfies string | undefined);
pods.on("error", (error) => error instanceof KubetideError && error.code === "forbidden");
for await (const event of pods) event.object satisfies Pod;
cluster.watch("pods").list()[0]?.status.phase;

// @ts-expect-error: a Pod has no such field
pods.list()[0]?.replicas;
// @ts-expect-error: there is no such listener
pods.on("changed", () => {});
// @ts-expect-error: there is no such option
cluster.watch("pods", { namespaces: [] });

connectSlim({ wasm: "/kubetide.wasm" });
// @ts-expect-error: the slim entry needs the wasm
connectSlim({});

const table = document.createElement("kubetide-table");
table.cluster = cluster;
table.addEventListener("kubetide-select", (event) => event.detail.name satisfies string);

export function usePods(): readonly Pod[] {
  return useWatch<Pod>(cluster, "pods").items;
}

const server = await createTestServer();
server.apply(pod);
server.connect().watch<Pod>("pods") satisfies Watch<Pod>;
