<script setup lang="ts">
import { Namespace } from "kubetide/kinds";
import { useWatch } from "kubetide/vue";
import { computed, ref } from "vue";
import AppsPage from "./AppsPage.vue";
import { cluster, clusters, linkTo, place } from "./clusters.js";
import FleetPage from "./FleetPage.vue";
import LogPage from "./LogPage.vue";
import StaleBanner from "./StaleBanner.vue";

const [chosen, namespace] = [ref(place.cluster), ref(place.namespace)];
const isFleet = place.page === "fleet";
const { entries: namespaces, status } = useWatch(cluster, isFleet ? null : Namespace, {
  as: "metadata",
  optional: true,
});

function checkPlace(): string | undefined {
  if (!cluster) return `This portal has no cluster "${place.cluster}". Choose one above.`;
  if (/^[a-z\d]([-a-z\d]*[a-z\d])?$/.test(place.namespace)) return undefined;
  return `"${place.namespace}" is not a namespace's name. Type one at a time, in lower case.`;
}
const wrongPlace = checkPlace();

/** The server lists a misspelt namespace as an empty one. */
const isMissing = computed(
  () => status.value.state === "live" && !namespaces.value.some(({ name }) => name === place.namespace),
);
</script>

<template>
  <header class="top">
    <nav>
      <a :href="linkTo()" :aria-current="isFleet ? undefined : 'page'">Apps</a>
      <a :href="linkTo({ page: 'fleet' })" :aria-current="isFleet ? 'page' : undefined">Fleet</a>
    </nav>
    <form v-if="!isFleet">
      <select v-model="chosen" name="cluster" aria-label="Cluster" required>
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
    <p v-else-if="wrongPlace" class="problem" role="alert">{{ wrongPlace }}</p>
    <LogPage v-else-if="place.pod || place.app" :pod="place.pod" :app="place.app" />
    <AppsPage v-else :is-missing="isMissing" />
  </main>
</template>
