"use client";
import { connect } from "kubetide";
import "kubetide/element";
import { useWatch } from "kubetide/react";

// This also runs on the server, where there is no origin to default to.
const cluster = connect();

export default function Page() {
  const { items, status } = useWatch(cluster, "pods", { namespace: "default" });
  return (
    <main>
      <p id="state">{status.state}</p>
      <pre id="hook">{items.map((pod) => pod.metadata.name).join("\n")}</pre>
      <kubetide-table resource="pods" namespace="default" />
    </main>
  );
}
