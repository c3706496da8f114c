<script setup lang="ts">
import type { Kind } from "kubetide";
import { Node, Pod } from "kubetide/kinds";
import { health, quantity, requests } from "kubetide/kube";
import { groupBy, merge } from "kubetide/query";
import { useLive } from "kubetide/vue";
import { computed } from "vue";
import { clusters } from "./clusters.js";
import { bytes, cores } from "./format.js";

function everywhere<T>(kind: Kind<T>, signal: AbortSignal) {
  return merge(
    Object.fromEntries([...clusters].map(([name, each]) => [name, each.watch<T>(kind, { signal })])),
  );
}

const nodes = useLive((signal) => groupBy(everywhere(Node, signal), (_, { source }) => source));
const pods = useLive((signal) =>
  groupBy(everywhere(Pod, signal), (pod, { source }) => `${source}/${pod.spec?.nodeName}`),
);

const RESOURCES = [
  { name: "cpu", title: "CPU", format: cores, request: (pod: Pod) => requests(pod).cpu },
  { name: "memory", title: "Memory", format: bytes, request: (pod: Pod) => requests(pod).memory },
] as const;

const state = computed(() =>
  [nodes, pods].map(({ value }) => value?.status.state ?? "connecting").find((state) => state !== "live"),
);

function rowsOf(source: string) {
  return nodes.value?.get(source).map(({ name, object: node }) => {
    const key = `${source}/${name}`;
    // Until the pods are known, a node without any must not look idle.
    const known = pods.value?.count(key) || pods.value?.status.state === "live" ? pods.value : undefined;
    const loads = RESOURCES.map((resource) => ({
      ...resource,
      requested: known?.sum(key, resource.request),
      allocatable: quantity(node.status?.allocatable?.[resource.name] ?? 0),
    }));
    return { name, health: health(node), loads };
  });
}
</script>

<template>
  <h1>Fleet <small>requests against what each node can hold · {{ state ?? "live" }}</small></h1>
  <section v-for="source in clusters.keys()" :key="source" :aria-label="source">
    <h2>{{ source }}</h2>
    <div class="cards">
      <article v-for="row in rowsOf(source)" :key="row.name" class="card" :class="{ old: state }">
        <header>
          <h3>{{ row.name }}</h3>
          <span class="state" :class="row.health.state" :title="row.health.reason">{{ row.health.state }}</span>
        </header>
        <label v-for="{ title, format, requested, allocatable } in row.loads" :key="title" class="load">
          <span>{{ title }}</span> {{ requested === undefined ? "–" : format(requested) }} of {{ format(allocatable) }}
          <meter :max="allocatable" :high="0.85 * allocatable" optimum="0" :value="requested ?? 0" />
        </label>
      </article>
    </div>
  </section>
</template>
