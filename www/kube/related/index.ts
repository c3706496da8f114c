import type { Cluster, KubeObject, KubetideError, WatchStatus } from "../../lib/index.js";
import { Life } from "../../lib/live/life.js";
import { memoLast } from "../../lib/live/memo.js";
import { soon } from "../../lib/live/scheduler.js";
import { servicesOf } from "../../lib/live/services.js";
import { asShown, combinedStatus } from "../../lib/live/status.js";
import { expect, fields, isName, readSignal } from "../../lib/options/check.js";
import { qualifiedKind, record, text } from "../fields.js";
import { Followed, FollowedKinds } from "./followed.js";
import { reusing } from "./node.js";
import { TreeBuilder } from "./tree.js";
import type { Related, RelatedNode, RelatedOptions } from "./types.js";

export type * from "./types.js";

/** An object from a watch, or just enough to name one. */
interface Named {
  apiVersion?: string | undefined;
  kind?: string | undefined;
  metadata?: { name?: string | undefined; namespace?: string | undefined } | undefined;
}

function check(object: unknown, options: unknown): asserts object is KubeObject {
  const { apiVersion, kind, metadata } = record(object);
  const { kinds = [], signal } = fields(options, "options", ["kinds", "signal"]);
  const isNamed = [apiVersion, kind, record(metadata).name].every(text);
  expect(isNamed, "object", "an object with apiVersion, kind and metadata.name, such as an entry's `object`");
  expect(Array.isArray(kinds) && kinds.every(isName), "kinds", 'a list of names, such as ["configmaps"]');
  readSignal(signal);
}

/**
 * The live tree around an object: its owners, what it owns, the Services that select it, and its node.
 *
 *     related(cluster, deployment).subscribe(({ root: { worst } }) => show(`${worst.name}: ${worst.reason}`));
 */
export function related(cluster: Cluster, object: Named, options: RelatedOptions = {}): Related {
  const services = servicesOf(cluster);
  check(object, options);
  const given: KubeObject = object;
  const scope = { name: given.metadata.name, namespace: given.metadata.namespace || undefined };
  let isRebuildDue = false;
  let ownRefusal: KubetideError | undefined;
  const others = new FollowedKinds(cluster, rebuildSoon);
  const own = new Followed(cluster, qualifiedKind(given), scope, false, rebuildSoon);
  const all = (): Followed[] => [own, ...others.all];
  const statusNow = (): WatchStatus => combinedStatus(all().flatMap(({ status }) => status ?? []));
  const listOf = memoLast((...errors: KubetideError[]) => errors);
  let built = build(undefined);

  function build(previous: RelatedNode | undefined) {
    const root = reusing(previous, new TreeBuilder(others, options.kinds ?? []).root(given, own));
    others.stopUnneeded();
    const refusals = all().flatMap(({ refusal }) => refusal ?? []);
    return {
      root,
      refused: listOf(...new Map(refusals.map((error) => [error.resource, error])).values()),
      status: statusNow(),
      isLoaded: all().every(({ isLoaded }) => isLoaded),
    };
  }

  /** Watches that change together give one new tree. */
  function rebuildSoon(): void {
    if (isRebuildDue) return;
    isRebuildDue = true;
    soon(() => {
      isRebuildDue = false;
      if (life.end) return;
      built = build(built.root);
      life.queueValue();
      life.update();
    });
  }

  const value = memoLast((root: RelatedNode, refused: KubetideError[], status: WatchStatus, ready: boolean) =>
    Object.freeze({ root, refused, status, ready }),
  );
  const life = new Life({
    name: { resource: "related", noun: "tree" },
    status: () => asShown(statusNow(), built.status),
    readiness: () => built.isLoaded || (ownRefusal ?? false),
    value: (status, ready) => value(built.root, built.refused, status, ready),
    retry(urgency) {
      // A hint reaches each watch from the cluster itself.
      if (urgency === "asked") for (const { watch } of all()) watch.retry();
    },
    release() {
      for (const followed of all()) followed.stop();
    },
  });
  own.watch.ready.catch((error: KubetideError) => {
    ownRefusal = error;
    life.update();
  });
  life.start(options.signal);
  services.adopt(life);
  return life.expose({
    get root() {
      return built.root;
    },
    get refused() {
      return built.refused;
    },
  });
}
