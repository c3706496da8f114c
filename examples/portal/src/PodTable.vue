<script setup lang="ts">
import type { KubetideRow, KubetideTable } from "kubetide/element";
import { cluster, linkTo, place, write } from "./clusters.js";

function deleteButton({ namespace, name }: KubetideRow): Node {
  const button = Object.assign(document.createElement("button"), { textContent: "Delete" });
  button.onclick = () => {
    if (confirm(`Delete the pod ${name}?`))
      write("DELETE", `/api/v1/namespaces/${namespace}/pods/${name}`).catch(alert);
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
