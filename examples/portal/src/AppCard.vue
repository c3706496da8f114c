<script setup lang="ts">
import type { Deployment, PodMetrics } from "kubetide/kinds";
import { health, matches, podStatus, quantity, related } from "kubetide/kube";
import { useLive } from "kubetide/vue";
import { computed } from "vue";
import { cluster, linkTo } from "./clusters.js";
import { bytes, cores } from "./format.js";

const props = defineProps<{
  deployment: Deployment;
  samples: readonly PodMetrics[];
  /** Absent until the pods are known. */
  restartsOf: ((ownerUid?: string) => number) | undefined;
}>();

// The tree follows the Deployment by name, so it needs only the first version.
const first = props.deployment;
const tree = useLive(() => cluster && related(cluster, first));
const sets = computed(() => tree.value?.root.children.filter(({ kind }) => kind === "ReplicaSet") ?? []);
const pods = computed(() => sets.value.flatMap((set) => set.children));
const restarts = computed(() =>
  sets.value.reduce((sum, set) => sum + (props.restartsOf?.(set.object?.metadata.uid) ?? 0), 0),
);
const worst = computed(() => (tree.value?.root.object ? tree.value.root.worst : undefined));
const verdict = computed(() => worst.value ?? health(props.deployment));

const containers = computed(() =>
  props.samples
    .filter((sample) => matches(props.deployment.spec?.selector, sample.metadata.labels))
    .flatMap((sample) => sample.containers),
);
const used = (name: "cpu" | "memory"): number =>
  containers.value.reduce((sum, { usage }) => sum + quantity(usage[name]), 0);
</script>

<template>
  <article class="card" :class="{ old: tree?.status.state !== 'live' }" :aria-label="deployment.metadata.name">
    <header>
      <h2>{{ deployment.metadata.name }}</h2>
      <span class="state" :class="verdict.state">{{ verdict.state }}</span>
    </header>
    <p class="reason">
      <a v-if="worst?.kind === 'Pod'" :href="linkTo({ pod: worst.name })">{{ worst.name }}</a>
      {{ verdict.reason }}
    </p>
    <p v-for="error in tree?.refused" :key="error.resource" class="note">{{ error.message }}</p>
    <p class="pods">
      <a
        v-for="pod in pods"
        :key="pod.name"
        :class="pod.health.state"
        :href="linkTo({ pod: pod.name })"
        :title="`${pod.name}: ${podStatus(pod.object)}`"
      ><span class="spoken">{{ pod.name }}</span></a>
    </p>
    <dl>
      <div><dt>CPU</dt><dd>{{ containers.length ? cores(used("cpu")) : "–" }}</dd></div>
      <div><dt>Memory</dt><dd>{{ containers.length ? bytes(used("memory")) : "–" }}</dd></div>
      <div><dt>Restarts</dt><dd>{{ pods.length && restartsOf ? restarts : "–" }}</dd></div>
    </dl>
    <slot />
    <a :href="linkTo({ app: deployment.metadata.name })">Logs</a>
  </article>
</template>
