import { Pod } from "kubetide/kinds";
import { podStatus } from "kubetide/kube";
import { useWatch } from "kubetide/react";
import { List } from "./List";
import type { Session } from "./session";

export function Pods({ session, namespace }: { session: Session; namespace: string }) {
  return (
    <List
      title={`Pods in ${session.name}, ${namespace}`}
      watch={useWatch(session.cluster, Pod, { namespace })}
      columns={{ Status: podStatus, Node: (pod) => pod.spec?.nodeName ?? "unscheduled" }}
    />
  );
}
