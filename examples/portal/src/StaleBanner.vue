<script setup lang="ts">
import type { Cluster } from "kubetide";
import { useClusterStatus } from "kubetide/vue";

const props = defineProps<{ name: string; cluster: Cluster }>();
const status = useClusterStatus(props.cluster);
</script>

<template>
  <p v-if="status.reason && status.reason !== 'restoring'" class="banner" role="alert">
    <strong>{{ name }} may be out of date.</strong> {{ status.error?.message }}
    <button type="button" @click="cluster.retry()">Retry now</button>
  </p>
</template>
