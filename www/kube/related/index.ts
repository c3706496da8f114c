import type { Cluster, KubeObject } from "../../lib/index.js";
import { worstStatus } from "../../lib/watch/status.js";
import { readiness, stoppedEarly, stoppedStatus } from "../../query/life.js";
import { Subscribers } from "../../query/subscribers.js";
import { isRecord, qualifiedKind, record, text } from "../fields.js";
import { reusing } from "./node.js";
import { TreeBuilder } from "./tree.js";
import type { Related, RelatedNode, RelatedOptions, RelatedState } from "./types.js";
import { follow, Watches } from "./watches.js";

export type * from "./types.js";

/** An object from a watch, or just enough to name one. */
interface Named {
  apiVersion?: string | undefined;
  kind?: string | undefined;
  metadata?: { name?: string | undefined; namespace?: string | undefined } | undefined;
}

type State = RelatedState & { readonly ready: boolean };

function check(cluster: unknown, object: unknown, options: unknown): asserts object is KubeObject {
  const expect = (holds: unknown, name: string, wanted: string): void => {
    if (!holds) throw new TypeError(`kubetide: \`${name}\` must be ${wanted}`);
  };
  const { apiVersion, kind, metadata } = record(object);
  const { kinds = [], signal, ...others } = record(options);
  expect(typeof record(cluster).watch === "function", "cluster", "what `connect` gave");
  const isNamed = text(apiVersion) && text(kind) && text(record(metadata).name);
  expect(isNamed, "object", "an object with apiVersion, kind and metadata.name, such as an entry's `object`");
  expect(
    isRecord(options) && Object.keys(others).length === 0,
    "options",
    "an object with only `kinds` and `signal`",
  );
  expect(
    Array.isArray(kinds) && kinds.every((one) => text(one).trim()),
    "kinds",
    'a list of names, such as ["configmaps"]',
  );
  expect(
    signal === undefined || typeof record(signal).addEventListener === "function",
    "signal",
    "an AbortSignal",
  );
}

/**
 * The live tree around an object: its owners, what it owns, the Services that select it, and its node.
 *
 *     related(cluster, deployment).subscribe(({ root: { worst } }) => show(`${worst.name}: ${worst.reason}`));
 */
export function related(cluster: Cluster, object: Named, options: RelatedOptions = {}): Related {
  check(cluster, object, options);
  const { kinds = [], signal } = options;
  const { name, namespace } = object.metadata;
  const [ready, settle] = readiness();
  let isRebuildDue = false;
  let isStopped = false;
  const watches = new Watches(cluster, rebuildSoon);
  const own = follow(
    cluster,
    qualifiedKind(object),
    { name, namespace: namespace || undefined },
    rebuildSoon,
  );
  const given: KubeObject = object;
  let state = build(undefined, false);
  const subscribers = new Subscribers(() => state);

  function build(previous: RelatedNode | undefined, wasReady: boolean): State {
    const root = reusing(previous, new TreeBuilder(watches, kinds).root(given, own));
    watches.stopUnneeded();
    const all = [own, ...watches.all];
    const refusals = all.flatMap(({ refusal }) => refusal ?? []);
    return Object.freeze({
      root,
      status: worstStatus(all.flatMap(({ status }) => status ?? [])),
      refused: [...new Map(refusals.map((error) => [error.resource, error])).values()],
      ready: wasReady || all.every(({ isLoaded }) => isLoaded),
    });
  }

  /** Watches that change together give one new tree. */
  function rebuildSoon(): void {
    if (isRebuildDue) return;
    isRebuildDue = true;
    queueMicrotask(() => {
      isRebuildDue = false;
      if (own.status.state === "stopped") stop();
      if (isStopped) return;
      state = build(state.root, state.ready);
      if (state.ready) settle();
      subscribers.notify();
    });
  }

  function stop(): void {
    if (isStopped) return;
    isStopped = true;
    signal?.removeEventListener("abort", stop);
    own.stop();
    watches.stopUnneeded();
    state = Object.freeze({ ...state, status: stoppedStatus(state.status) });
    settle(state.ready ? undefined : stoppedEarly("related"));
    subscribers.notify();
  }

  own.ready.catch(settle);
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  return Object.freeze({
    get root() {
      return state.root;
    },
    get status() {
      return state.status;
    },
    get refused() {
      return state.refused;
    },
    ready,
    subscribe: subscribers.subscribe,
    stop,
  });
}
