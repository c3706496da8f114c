import type { Cluster, KubeObject } from "../../lib/index.js";
import { memoLast } from "../../lib/live/memo.js";
import { servicesOf } from "../../lib/live/services.js";
import { expect } from "../../lib/options/check.js";
import { qualifiedKind, record, text } from "../fields.js";
import { checkOptions, liveAnswer } from "../live/answer.js";
import type { Followed } from "../live/followed.js";
import { Item, KEYS } from "../live/item.js";
import { World } from "../live/world.js";
import { ObjectBranch } from "./branches.js";
import { Tree } from "./tree.js";
import type { Related, RelatedNode, RelatedOptions } from "./types.js";

export type * from "./types.js";

/** An object from a watch, or just enough to name one. */
interface Named {
  apiVersion?: string | undefined;
  kind?: string | undefined;
  metadata?: { name?: string | undefined; namespace?: string | undefined } | undefined;
}

function checkNamed(object: unknown): asserts object is KubeObject {
  const { apiVersion, kind, metadata } = record(object);
  const isNamed = [apiVersion, kind, record(metadata).name].every(text);
  expect(isNamed, "object", "an object with apiVersion, kind and metadata.name, such as an entry's `object`");
}

/**
 * The live tree around an object: its owners, what it owns, the Services that select it, and its node.
 *
 *     related(cluster, deployment).subscribe(({ root: { worst } }) => show(`${worst.name}: ${worst.reason}`));
 */
export function related(cluster: Cluster, object: Named, options: RelatedOptions = {}): Related {
  const { knownKinds } = servicesOf(cluster);
  checkNamed(object);
  checkOptions(options);
  const given: KubeObject = object;
  const [kind, name, namespace] = [
    qualifiedKind(given),
    given.metadata.name,
    given.metadata.namespace || undefined,
  ];
  const world = new World(cluster);
  const needOwn = () => world.need(kind, { name, namespace }, "required") as Followed;
  const essential = [needOwn()];
  // The caller's own object stands in for the root until its watch has loaded.
  const standIn = new Item(given.metadata.uid || "root", given, { object: given }, world.clock.now());
  world.objects.set(standIn.id, [KEYS.id(standIn.id)], standIn);

  const tree = new Tree(world, namespace, options.kinds ?? [], knownKinds);
  const root = new ObjectBranch(tree, "root", {
    reference: { ...standIn.reference, namespace },
    find() {
      const followed = needOwn();
      const own = [...followed.items.values()].find(({ reference }) => reference.namespace === namespace);
      const id = followed.taken.isRead ? own?.id : standIn.id;
      return { followed, item: id === undefined ? undefined : world.objects.first(KEYS.id(id)) };
    },
  });
  const value = memoLast((root: RelatedNode) => ({ root }));
  return liveAnswer(cluster, {
    name: { resource: "related", noun: "tree" },
    world,
    signal: options.signal,
    essential,
    read: () => value(root.node as RelatedNode),
    release: () => tree.judge.stop(),
  });
}
