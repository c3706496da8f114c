<script setup lang="ts">
import { Deployment, Pod, PodMetrics } from "kubetide/kinds";
import { groupBy } from "kubetide/query";
import { useClusterStatus, useLive, useWatch } from "kubetide/vue";
import AppCard from "./AppCard.vue";
import { cluster, place } from "./clusters.js";
import PodTable from "./PodTable.vue";
import ScaleButtons from "./ScaleButtons.vue";

defineProps<{ isMissing: boolean }>();

const [OWNER, RESTARTS] = ["metadata.ownerReferences.uid", "status.containerStatuses.restartCount"];
const { namespace } = place;
const status = useClusterStatus(cluster);
const { items: deployments, status: listed, reached } = useWatch(cluster, Deployment, { namespace });
const { items: samples, status: metrics } = useWatch(cluster, PodMetrics, {
  namespace,
  pollMs: 15_000,
  optional: true,
});
const podsByOwner = useLive(
  (signal) => cluster && groupBy(cluster.watch(Pod, { namespace, select: [OWNER, RESTARTS], signal }), OWNER),
);
const restartsOf = (ownerUid?: string): number => podsByOwner.value?.sum(ownerUid, RESTARTS) ?? 0;
</script>

<template>
  <h1>{{ namespace }} <small>on {{ place.cluster }} · {{ status.state }}</small></h1>
  <p v-if="listed.state === 'live' && deployments.length === 0">
    {{ isMissing ? `${place.cluster} has no namespace "${namespace}".` : "This namespace has no Deployments." }}
  </p>
  <p v-if="metrics.error" class="note">
    Usage is not available. {{ metrics.error.code === "not-found" ? "It needs metrics-server." : metrics.error.message }}
  </p>
  <div class="cards">
    <AppCard
      v-for="deployment in deployments"
      :key="deployment.metadata.uid"
      :deployment
      :samples="metrics.state === 'live' ? samples : []"
      :restarts-of="podsByOwner?.ready ? restartsOf : undefined"
    >
      <ScaleButtons :deployment :reached />
    </AppCard>
  </div>
  <h2>Pods</h2>
  <PodTable />
</template>
