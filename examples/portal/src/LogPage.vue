<script setup lang="ts">
import { Pod } from "kubetide/kinds";
import { followLog } from "kubetide/logs";
import { useLive, useWatch } from "kubetide/vue";
import { computed, ref } from "vue";
import { cluster, place } from "./clusters.js";

const MOST_LINES = 500;
const { pod } = defineProps<{ pod: string }>();
const { namespace } = place;

const { items } = useWatch(cluster, Pod, { namespace, name: pod, select: ["spec.containers.name"] });
const containers = computed(() => items.value[0]?.spec?.containers.map(({ name }) => name) ?? []);
const container = ref<string>();
const log = useLive(
  () => cluster && followLog(cluster, { namespace, pod, container: container.value, tailLines: MOST_LINES }),
);
</script>

<template>
  <h1>{{ pod }} <small>log · {{ log?.status.state }}</small></h1>
  <p v-if="containers.length > 1" class="choices">
    <label v-for="name in containers" :key="name"><input v-model="container" type="radio" :value="name" /> {{ name }}</label>
  </p>
  <p v-if="log?.status.error" class="problem">{{ log.status.error.message }}</p>
  <div class="log" role="log" aria-label="Log">
    <div>
      <template v-for="(line, index) in log?.lines.slice(-MOST_LINES)" :key="index">
        <p v-if="line.restarted" class="note">The container restarted.</p>
        <p v-if="line.gap" class="note">Some lines may be missing.</p>
        <p><time>{{ line.time.slice(11, 19) }}</time> {{ line.text }}{{ line.truncated ? "…" : "" }}</p>
      </template>
    </div>
  </div>
</template>
