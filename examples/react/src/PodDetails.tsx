import { Pod } from "kubetide/kinds";
import { useWatch } from "kubetide/react";
import { trouble } from "./List";
import type { Session } from "./session";

interface Props {
  session: Session;
  namespace: string;
  name: string;
}

/** It makes no request while the table's watch is live, since that one holds the pod. */
export function PodDetails({ session, namespace, name }: Props) {
  const { items, status } = useWatch(session.cluster, Pod, { namespace, name });
  const images = items[0]?.spec?.containers.map(({ image }) => image).join(", ");
  return (
    <aside aria-label="Details">
      <h2>{name}</h2>
      {status.state === "live" ? (images ?? "It has been deleted.") : trouble(status)}
    </aside>
  );
}
