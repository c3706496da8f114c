import { setTimeout as sleep } from "node:timers/promises";
import { newNamespace } from "../e2e/support/objects.js";

export const NAMESPACES = ["soak-a", "soak-b", "soak-c"];
const PODS_EACH = 100;
const WRITES_A_SECOND = 10;

/** Fills the cluster, and gives a function that changes it, at a steady size, until a time. */
export async function prepareChurn(plane, random) {
  const slots = [];
  const labels = () => ({ shard: `${random.int(0, 9)}`, tier: random.pick(["front", "back"]) });
  for (const name of NAMESPACES) {
    const { pods, configMaps } = await newNamespace(plane, [], name);
    await configMaps.add("settings");
    for (let index = 0; index < PODS_EACH; index++) {
      slots.push({ pods, configMaps, name: `pod-${random.suffix(8)}` });
      await pods.add(slots.at(-1).name, { labels: labels() });
    }
  }
  const replace = async (slot, name) => {
    await slot.pods.remove(slot.name);
    slot.name = name;
    await slot.pods.add(name, { labels: labels() });
  };
  const writes = [
    ({ pods, name }) => pods.setStatus(name, { message: `état ${random.hex(random.int(8, 400))}` }),
    ({ pods, name }) => pods.setStatus(name, { phase: random.pick(["Pending", "Running"]) }),
    ({ pods, name }) => pods.label(name, labels()),
    ({ configMaps }) => configMaps.patch("settings", { data: { text: random.hex(random.int(1, 20_000)) } }),
    (slot) => replace(slot, slot.name),
    (slot) => replace(slot, `pod-${random.suffix(8)}`),
  ];
  return async (until) => {
    let count = 0;
    for (; Date.now() < until; count++) {
      await Promise.all([random.pick(writes)(random.pick(slots)), sleep(1000 / WRITES_A_SECOND)]);
    }
    return count;
  };
}
