import { BUILTIN } from "../../lib/discovery/builtin.js";
import { findKind } from "../../lib/discovery/names.js";
import type { Cluster } from "../../lib/index.js";
import { memoLast } from "../../lib/live/memo.js";
import { readNamespaces } from "../../lib/options/watch.js";
import { Judge } from "../judge/judge.js";
import { checkOptions, liveAnswer } from "../live/answer.js";
import { World } from "../live/world.js";
import { SEARCHED } from "./kinds.js";
import { Listing } from "./listing.js";
import type { Problem, Problems, ProblemsOptions } from "./types.js";

export type * from "./types.js";

/** One name for a built-in kind, however it was typed, so that it is not watched twice. */
function canonical(typed: string): string {
  const known = findKind(typed.trim(), BUILTIN);
  return known ? [known.kind, known.group].filter(Boolean).join(".") : typed;
}

/**
 * What is wrong now among workloads, pods, Services, claims and nodes: one item for each top owner.
 *
 *     problems(cluster).subscribe(({ items }) => show(items.map(({ owner, reason }) => `${owner.name}: ${reason}`)));
 */
export function problems(cluster: Cluster, options: ProblemsOptions = {}): Problems {
  const world = new World(cluster);
  checkOptions(options, "namespace");
  const namespaces = readNamespaces(options.namespace);
  const kinds = new Set([...SEARCHED.keys(), ...(options.kinds ?? []).map(canonical)]);
  // Each namespace has its own watches, so that a refusal in one hides nothing in another.
  const essential = [...kinds].flatMap((kind) =>
    namespaces.flatMap(
      (namespace) =>
        world.need(kind, { namespace: namespace || undefined, select: SEARCHED.get(kind) }, "lasting") ?? [],
    ),
  );

  const judge: Judge = new Judge(world, {
    consult(kind, { reference }, scope) {
      const namespace = options.namespace === undefined ? undefined : reference.namespace;
      return world.need(kind, { ...scope, namespace }, "lasting")?.taken;
    },
    onTrouble: (verdict) => listing.note(verdict),
  });
  const listing = new Listing(world, judge);
  const isEvidence = (kind = ""): boolean => ["Event", "EndpointSlice.discovery.k8s.io"].includes(kind);
  world.onPresence = (id, isThere) => {
    if (!isThere) judge.close(id);
    else if (!isEvidence(world.objects.peek(id)?.kind)) judge.open(id);
  };

  const value = memoLast((items: readonly Problem[]) => ({ items }));
  return liveAnswer(cluster, {
    name: { resource: "problems", noun: "search" },
    world,
    signal: options.signal,
    essential,
    read: () => value(listing.items),
    release: () => judge.stop(),
  });
}
