// The component that react.test.js renders on the server and then in the browser.
import { useClusterStatus, useLive, useWatch } from "kubetide/react";
import { createElement } from "react";

export function Pods({ cluster, resource = "pods", namespace = "default", prefix = "", onRender }) {
  const result = useWatch(cluster, resource, {
    namespace: [namespace],
    labelSelector: { app: "web" },
    filter: (pod) => pod.metadata.name.startsWith(prefix),
  });
  onRender?.(result);
  const names = result.items.map((pod) => pod.metadata.name).join(",");
  return createElement("p", null, `${result.status.state} ${result.ready} [${names}]`);
}

export function Page({ cluster, namespace = "default" }) {
  const pods = useLive(() => cluster.watch("pods", { namespace }), [cluster, namespace]);
  const names = pods?.entries.map((entry) => entry.name) ?? [];
  return createElement("p", null, `${useClusterStatus(cluster).state} ${pods?.status.state} [${names}]`);
}
