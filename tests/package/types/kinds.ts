// biome-ignore-all lint/correctness/useHookAtTopLevel: this rule is React's, and these are Vue's composables
// Compiled by kinds.test.js against the packed declarations, with no other package of Kubernetes types.
import { connect, type KubeObject, type Watch, type Watched } from "kubetide";
import { Deployment, kind, Node, Pod, PodMetrics, Secret } from "kubetide/kinds";
import { useLive as useReactLive, useWatch as useReactWatch } from "kubetide/react";
import { useLive, useWatch } from "kubetide/vue";
import { computed, ref, shallowRef } from "vue";

type Same<A, B> = (<V>() => V extends A ? 1 : 2) extends <V>() => V extends B ? 1 : 2 ? true : false;
/** `is<string>()(value, true)` compiles only if the value has exactly that type, which `any` never has. */
declare function is<Expected>(): <Actual>(value: Actual, isSame: Same<Actual, Expected>) => void;
declare function one<T>(watch: { list(): readonly T[] }): T;
const [text, maybeText] = [is<string>(), is<string | undefined>()];
const cluster = connect();

// Whole objects.
const pod = one(cluster.watch(Pod));
is<Pod>()(pod, true);
is<"Pod">()(pod.kind, true);
text(pod.metadata.name, true);
text(pod.metadata.namespace, true);
text(pod.metadata.uid, true);
text(pod.metadata.resourceVersion, true);
is<"Failed" | "Pending" | "Running" | "Succeeded" | "Unknown" | undefined>()(pod.status?.phase, true);
// New in Kubernetes 1.34.
maybeText(pod.spec?.hostnameOverride, true);
maybeText(one(cluster.watch(Node)).metadata.namespace, true);
is<Pod>()(one(cluster.watch(Pod, { namespace: ["a"], as: "table", select: undefined })), true);
// @ts-expect-error: a Pod has no such field
cluster.watch(Pod).list()[0]?.stauts;
// @ts-expect-error: nor has its metadata
pod.metadata.lables;
// @ts-expect-error: there is no such option
cluster.watch(Pod, { namespaces: [] });
// @ts-expect-error: a sample has no uid
one(cluster.watch(PodMetrics, { pollMs: 1000 })).metadata.uid;
cluster.watch(Pod, { labelSelector: one(cluster.watch(Deployment)).spec?.selector });
cluster.watch(Pod).on("modified", (event) => is<Pod | undefined>()(event.previous, true));
[pod, one(cluster.watch(Secret))] satisfies KubeObject[];
[cluster.watch(Pod), cluster.watch(Pod, { select: [] })] satisfies Watch[];
Pod satisfies string;

// `select`, in each way that a path can be written.
const phased = one(cluster.watch(Pod, { select: ["status.phase"] }));
text(phased.metadata.name, true);
text(phased.metadata.uid, true);
text(phased.metadata.namespace, true);
is<{ phase?: NonNullable<NonNullable<Pod["status"]>["phase"]> } | undefined>()(phased.status, true);
// @ts-expect-error: not selected
phased.spec;
// @ts-expect-error: not selected
phased.metadata.labels;
const phase = is<typeof phased>();
phase(one(cluster.watch(Pod, { select: [".status.phase"] })), true);
phase(one(cluster.watch(Pod, { select: ["{.status.phase}"] })), true);
phase(one(cluster.watch(Pod, { select: [" $.status['phase'] "] })), true);
phase(one(cluster.watch(Pod, { select: [["status", "phase"]] })), true);
phase(one(cluster.watch(Pod, { select: ["status.phase"], as: "table" })), true);
phase(null as unknown as Watched<typeof Pod, ["status.phase"]>, true);

const images = is<{ containers: { image?: string }[] } | undefined>();
images(one(cluster.watch(Pod, { select: ["spec.containers.image"] })).spec, true);
images(one(cluster.watch(Pod, { select: ["spec.containers[*].image"] })).spec, true);
images(one(cluster.watch(Pod, { select: [["spec", "containers", "image"]] })).spec, true);

const several = one(cluster.watch(Pod, { select: ["spec.containers.name", "status", "status.phase"] }));
is<{ name: string }[] | undefined>()(several.spec?.containers, true);
is<Pod["status"]>()(several.status, true);

const label = is<{ "app.kubernetes.io/name"?: string } | undefined>();
label(one(cluster.watch(Pod, { select: ["metadata.labels.app.kubernetes.io/name"] })).metadata.labels, true);
label(
  one(cluster.watch(Pod, { select: ["metadata.labels['app.kubernetes.io/name']"] })).metadata.labels,
  true,
);
label(
  one(cluster.watch(Pod, { select: [["metadata", "labels", "app.kubernetes.io/name"]] })).metadata.labels,
  true,
);
label(
  one(cluster.watch(Pod, { select: ["spec.nodeSelector.app\\.kubernetes\\.io/name"] })).spec?.nodeSelector,
  true,
);

// A required member that holds nothing selected is left out.
const template = one(cluster.watch(Deployment, { select: ["spec.template.metadata.name"] })).spec;
is<{ template?: { metadata?: { name?: string } } } | undefined>()(template, true);
// @ts-expect-error: a misspelt path selects nothing
one(cluster.watch(Pod, { select: ["status.phaes"] })).status?.phase;
// @ts-expect-error: nothing but identity
one(cluster.watch(Pod, { select: [] })).status;

// With paths that are not known until run time, any field may be missing.
declare const paths: string[];
declare const key: string;
const unsure = one(cluster.watch(Pod, { select: paths }));
text(unsure.metadata.uid, true);
for (const container of unsure.spec?.containers ?? []) maybeText(container.name, true);
maybeText(one(cluster.watch(Pod, { select: [["metadata", "labels", key]] })).metadata.labels?.[key], true);
maybeText(one(cluster.watch(Pod, { select: [`metadata.labels.${key}`] })).metadata.labels?.[key], true);

// `as: "metadata"`.
const meta = one(cluster.watch(Secret, { as: "metadata" }));
is<Secret["metadata"]>()(meta.metadata, true);
// @ts-expect-error: only the metadata is there
meta.data;
// @ts-expect-error: not selected
one(cluster.watch(Pod, { as: "metadata", select: ["metadata.labels"] })).metadata.annotations;

// `filter` sees what is selected, wherever it stands among the options.
cluster.watch(Pod, { filter: (pod) => Boolean(is<Pod>()(pod, true) as unknown) });
// @ts-expect-error: not selected
cluster.watch(Pod, { filter: (pod) => pod.spec !== undefined, select: ["status.phase"] });
phase(
  one(cluster.watch(Pod, { filter: (pod) => pod.status?.phase === "Running", select: ["status.phase"] })),
  true,
);

// A kind of one's own.
const Widget = kind<{ spec: { size: number; color?: string } }>("widgets.example.com");
const widget = one(cluster.watch(Widget));
is<number>()(widget.spec.size, true);
text(widget.metadata.uid, true);
maybeText(widget.metadata.labels?.app, true);
is<{ size: number }>()(one(cluster.watch(Widget, { select: ["spec.size"] })).spec, true);
is<{ color?: string } | undefined>()(one(cluster.watch(Widget, { select: ["spec.color"] })).spec, true);
// @ts-expect-error: a Widget has no such field
widget.status;

// Without a kind, the types are as loose or as exact as the caller says.
// biome-ignore lint/suspicious/noExplicitAny: as from JSON.parse
declare const untyped: any;
const loose = is<Watch<KubeObject>>();
loose(cluster.watch("pods", { select: ["status.phase"] }), true);
loose(cluster.watch({ version: "v1", plural: "pods" }), true);
loose(cluster.watch(untyped), true);
is<Watch<{ a: 1 }>>()(cluster.watch<{ a: 1 }>("pods", { select: ["a"] }), true);
is<Watch<{ a: 1 }>>()(cluster.watch<{ a: 1 }>(Pod), true);
export const inferred: Watch<{ a: 1 }> = cluster.watch(untyped);
export const wrapper: typeof cluster.watch = (resource: Parameters<typeof cluster.watch>[0]) =>
  cluster.watch<never>(resource);

// React.
export function usePods(isShown: boolean) {
  is<readonly Pod[]>()(useReactWatch(cluster, isShown ? Pod : null).items, true);
  is<readonly (typeof phased)[]>()(useReactWatch(cluster, Pod, { select: ["status.phase"] }).items, true);
  is<readonly KubeObject[]>()(useReactWatch(cluster, "pods").items, true);
  is<readonly KubeObject[]>()(useReactWatch(cluster, null).items, true);
  is<readonly KubeObject[]>()(useReactWatch(cluster, untyped).items, true);
  is<readonly Pod[] | undefined>()(useReactLive(() => cluster.watch(Pod))?.items, true);
  // @ts-expect-error: not selected
  useReactWatch(cluster, Pod, { select: [], filter: (pod) => pod.spec !== undefined });
}

// Vue.
const namespace = ref("default");
const phases = is<readonly (typeof phased)[]>();
is<readonly Pod[]>()(useWatch(ref(cluster), Pod, { namespace }).items.value, true);
is<readonly Pod[]>()(useWatch(cluster, () => (namespace.value ? Pod : null)).items.value, true);
is<readonly Pod[]>()(useWatch(cluster, shallowRef(Pod)).items.value, true);
is<readonly Pod[]>()(
  useWatch(
    cluster,
    Pod,
    computed(() => ({ namespace: namespace.value })),
  ).items.value,
  true,
);
phases(useWatch(cluster, Pod, { namespace: () => "a", select: ["status.phase"] }).items.value, true);
phases(
  useWatch(cluster, Pod, () => ({ namespace: namespace.value, select: ["status.phase"] })).items.value,
  true,
);
phases(
  useWatch(cluster, Pod, { select: ["status.phase"], filter: (pod) => !pod.status?.phase }).items.value,
  true,
);
is<readonly KubeObject[]>()(useWatch(cluster, untyped).items.value, true);
is<readonly KubeObject[]>()(useWatch(cluster, ref("pods")).items.value, true);
is<readonly { a: 1 }[]>()(useWatch<{ a: 1 }>(cluster, "pods").items.value, true);
is<readonly Pod[] | undefined>()(useLive((signal) => cluster.watch(Pod, { signal })).value?.items, true);
// @ts-expect-error: not selected
useWatch(cluster, Pod, { select: [], filter: (pod) => pod.spec !== undefined });
// @ts-expect-error: only the metadata is there
useWatch(cluster, Pod, { as: "metadata" }).items.value[0]?.spec;
