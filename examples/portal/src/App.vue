<script setup lang="ts">
import { Namespace } from "kubetide/kinds";
import { useWatch } from "kubetide/vue";
import { ref } from "vue";
import AppsPage from "./AppsPage.vue";
import { cluster, clusters, linkTo, place } from "./clusters.js";
import FleetPage from "./FleetPage.vue";
import LogPage from "./LogPage.vue";
import StaleBanner from "./StaleBanner.vue";

const [chosen, namespace] = [ref(place.cluster), ref(place.namespace)];
const isFleet = place.page === "fleet";
const { entries: namespaces } = useWatch(cluster, isFleet ? null : Namespace, { as: "metadata", optional: true });
</script>

<template>
  <header class="top">
    <nav>
      <a :href="linkTo()" :aria-current="isFleet ? undefined : 'page'">Apps</a>
      <a :href="linkTo({ page: 'fleet' })" :aria-current="isFleet ? 'page' : undefined">Fleet</a>
    </nav>
    <form v-if="!isFleet">
      <select v-model="chosen" name="cluster" aria-label="Cluster">
        <option v-for="name in clusters.keys()" :key="name">{{ name }}</option>
      </select>
      <input v-model.trim="namespace" name="namespace" aria-label="Namespace" list="namespaces" required />
      <datalist id="namespaces">
        <option v-for="{ name } in namespaces" :key="name" :value="name" />
      </datalist>
      <button type="submit">Go</button>
    </form>
  </header>
  <main>
    <StaleBanner v-for="[name, cluster] in clusters" :key="name" :name :cluster />
    <FleetPage v-if="isFleet" />
    <LogPage v-else-if="place.pod" :pod="place.pod" />
    <AppsPage v-else />
  </main>
</template>
