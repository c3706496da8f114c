<script setup lang="ts">
import type { Watch } from "kubetide";
import type { Deployment } from "kubetide/kinds";
import { computed, ref } from "vue";
import { write } from "./clusters.js";

const props = defineProps<{ deployment: Deployment; reached: Watch["reached"] }>();
const wanted = computed(() => props.deployment.spec?.replicas ?? 1);
const [isBusy, problem] = [ref(false), ref("")];

async function scale(replicas: number): Promise<void> {
  if (isBusy.value) return;
  // The watch has no `select`, which would leave this version behind.
  const { namespace, name, uid, resourceVersion } = props.deployment.metadata;
  [isBusy.value, problem.value] = [true, ""];
  try {
    const path = `/apis/apps/v1/namespaces/${namespace}/deployments/${name}/scale`;
    await props.reached(await write("PATCH", path, { metadata: { uid, resourceVersion }, spec: { replicas } }));
  } catch (error) {
    problem.value = (error as Error).message;
  }
  isBusy.value = false;
}
</script>

<template>
  <footer :aria-busy="isBusy">
    <output>{{ deployment.status?.readyReplicas ?? 0 }} of {{ wanted }} ready</output>
    <span v-if="isBusy" class="spinner" role="progressbar" aria-label="Scaling" />
    <button type="button" aria-label="Scale down" :disabled="wanted === 0" @click="scale(wanted - 1)">−</button>
    <button type="button" aria-label="Scale up" @click="scale(wanted + 1)">+</button>
  </footer>
  <p v-if="problem" class="problem" role="alert">{{ problem }}</p>
</template>
