<script setup lang="ts">
import { Deployment, Pod } from "kubetide/kinds";
import { followLog } from "kubetide/logs";
import { useLive, useWatch } from "kubetide/vue";
import { computed, ref } from "vue";
import { cluster, place } from "./clusters.js";

const MOST_LINES = 500;
/** Either a pod, or a Deployment. */
const { pod, app } = defineProps<{ pod: string | undefined; app: string | undefined }>();
const { namespace } = place;

const pods = useWatch(cluster, pod ? Pod : null, { namespace, name: pod });
const apps = useWatch(cluster, pod ? null : Deployment, { namespace, name: app });
const owner = pod ? pods : apps;
const template = computed(() => pods.items.value[0] ?? apps.items.value[0]?.spec?.template);
const containers = computed(() => template.value?.spec?.containers.map(({ name }) => name) ?? []);

const chosen = ref<string>();
/** As in kubectl: the one that the pod names, or else its first. It stays when the pod goes, and so do its lines. */
const container = computed<string | undefined>((before) => {
  const named = template.value?.metadata?.annotations?.["kubectl.kubernetes.io/default-container"];
  return [chosen.value, named].find((name) => name && containers.value.includes(name)) ?? containers.value[0] ?? before;
});
// As text, so that a change to the rest of the Deployment does not start the log again.
const selector = computed(() => JSON.stringify(apps.items.value[0]?.spec?.selector));
/** A user who may read a pod's log may not be allowed to watch it. */
const isKnown = computed(() => owner.ready.value || owner.status.value.reason === "refused");

const log = useLive(() => {
  if (!cluster || !isKnown.value) return undefined;
  const options = { namespace, container: container.value, tailLines: MOST_LINES };
  if (pod) return followLog(cluster, { ...options, pod });
  return selector.value ? followLog(cluster, { ...options, labelSelector: JSON.parse(selector.value) }) : undefined;
});
/** Each pod's lines are in order, but the pods' come as they arrive. */
const lines = computed(() => {
  const all = log.value?.lines ?? [];
  return (pod ? all : [...all].sort((a, b) => Number(a.time > b.time) - Number(a.time < b.time))).slice(-MOST_LINES);
});
const status = computed(() => log.value?.status ?? owner.status.value);
</script>

<template>
  <h1>{{ pod ?? app }} <small>log · {{ status.state }}</small></h1>
  <p v-if="containers.length > 1" class="choices">
    <label v-for="name in containers" :key="name">
      <input type="radio" name="container" :checked="name === container" @change="chosen = name" /> {{ name }}
    </label>
  </p>
  <p v-if="status.error" class="problem">{{ status.error.message }}</p>
  <p v-else-if="isKnown && !log" class="problem">There is no such Deployment.</p>
  <div class="log" role="log" aria-label="Log">
    <div>
      <template v-for="(line, index) in [...lines, ...(log?.pending ?? [])]" :key="index">
        <p v-if="line.restarted" class="note">{{ line.pod }} The container restarted.</p>
        <p v-if="line.gap" class="note">{{ line.pod }} Some lines may be missing.</p>
        <p v-if="!line.last"><time>{{ line.time.slice(11, 19) }}</time> <b v-if="line.pod">{{ `${line.pod} ` }}</b>{{ line.text }}{{ line.truncated ? "…" : "" }}</p>
      </template>
    </div>
  </div>
</template>
