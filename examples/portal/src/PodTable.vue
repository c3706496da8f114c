<script setup lang="ts">
import type { KubetideRow, KubetideTable } from "kubetide/element";
import { cluster, linkTo, place, write } from "./clusters.js";

function deleteButton({ namespace, name, uid }: KubetideRow): Node {
  const button = Object.assign(document.createElement("button"), { textContent: "Delete" });
  // A StatefulSet gives a new pod the name of the old one, so the uid says which is meant.
  button.onclick = () => {
    if (confirm(`Delete the pod ${name}?`))
      write("DELETE", `/api/v1/namespaces/${namespace}/pods/${name}`, { preconditions: { uid } }).catch(alert);
  };
  return button;
}

const columns: KubetideTable["columns"] = [
  { name: "Name", href: (row) => linkTo({ pod: row.name }) },
  "Status",
  "Restarts",
  { name: "Image", path: "spec.containers[*].image" },
  "Age",
  { name: "", render: deleteButton },
];
</script>

<template>
  <kubetide-table resource="pods" :namespace="place.namespace" :cluster :columns />
</template>
