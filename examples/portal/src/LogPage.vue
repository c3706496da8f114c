<script setup lang="ts">
import type { WatchStatus } from "kubetide";
import { Pod } from "kubetide/kinds";
import { followLog, type LogLine } from "kubetide/logs";
import { useWatch } from "kubetide/vue";
import { computed, ref, shallowRef, watchEffect } from "vue";
import { cluster, place } from "./clusters.js";

const MOST_LINES = 500;
const { pod } = defineProps<{ pod: string }>();
const { namespace } = place;

const { items } = useWatch(cluster, Pod, { namespace, name: pod, select: ["spec.containers.name"] });
const containers = computed(() => items.value[0]?.spec?.containers.map(({ name }) => name) ?? []);
const container = ref<string>();
const [lines, status] = [shallowRef<readonly LogLine[]>([]), shallowRef<WatchStatus>()];

watchEffect((onCleanup) => {
  const log = followLog(cluster, { namespace, pod, container: container.value, tailLines: MOST_LINES });
  lines.value = [];
  log.on("lines", (added) => (lines.value = [...lines.value, ...added].slice(-MOST_LINES)));
  log.on("status", (now) => (status.value = now));
  onCleanup(log.stop);
});
</script>

<template>
  <h1>{{ pod }} <small>log · {{ status?.state }}</small></h1>
  <p v-if="containers.length > 1" class="choices">
    <label v-for="name in containers" :key="name"><input v-model="container" type="radio" :value="name" /> {{ name }}</label>
  </p>
  <p v-if="status?.error" class="problem">{{ status.error.message }}</p>
  <div class="log" role="log" aria-label="Log">
    <div>
      <template v-for="(line, index) in lines" :key="index">
        <p v-if="line.restarted" class="note">The container restarted.</p>
        <p v-if="line.gap" class="note">Some lines may be missing.</p>
        <p><time>{{ line.time.slice(11, 19) }}</time> {{ line.text }}{{ line.truncated ? "…" : "" }}</p>
      </template>
    </div>
  </div>
</template>
