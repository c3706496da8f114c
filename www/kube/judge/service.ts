// A Service has no status of its own. Its EndpointSlices say whether it works, and its pods say why not.
import { count, type Fields, record, records, text } from "../fields.js";
import { type Health, verdict } from "../health/verdict.js";
import { type Item, KEYS } from "../live/item.js";
import { type Evidence, explained, warningAbout } from "./evidence.js";

const SLICES = {
  select: [
    ["metadata", "labels", "kubernetes.io/service-name"],
    "ports.name",
    "endpoints.conditions",
    "endpoints.addresses",
  ],
};
const SCALABLE = ["Deployment.apps", "StatefulSet.apps"];

/** The keys of the pods that a Service selects. With no selector there are none. */
export const selectorKeys = (service: Item): string[] =>
  service.spec.type === "ExternalName"
    ? []
    : KEYS.labelled(service.reference.namespace, service.spec.selector);

export function selects({ spec }: Item, labels: unknown): boolean {
  const terms = Object.entries(record(spec.selector));
  return terms.length > 0 && terms.every(([key, value]) => record(labels)[key] === value);
}

/** The labels of the pods that a workload makes. */
export function templateLabels({ template, jobTemplate }: Fields): unknown {
  return record(record(template ?? record(record(jobTemplate).spec).template).metadata).labels;
}

/** With `publishNotReadyAddresses` every endpoint is `ready`, and only `serving` tells the truth. */
const isServing = ({ conditions }: Fields): boolean =>
  record(conditions).ready !== false && record(conditions).serving !== false;

function servesEveryPort(service: Item, slices: readonly Item[]): boolean {
  const serves = ({ object }: Item): boolean => records(object.endpoints).some(isServing);
  const has = ({ object }: Item, port: Fields): boolean =>
    records(object.ports).some(({ name }) => text(name) === text(port.name));
  const ports = records(service.spec.ports);
  return (
    slices.some(serves) && ports.every((port) => slices.some((slice) => has(slice, port) && serves(slice)))
  );
}

const declares = ({ spec }: Item, port: string): boolean =>
  [...records(spec.containers), ...records(spec.initContainers)].some(({ ports }) =>
    records(ports).some(({ name }) => name === port),
  );

function withoutPods(service: Item, evidence: Evidence): Health {
  const standings = SCALABLE.map((kind) => evidence.consult(kind, service));
  const makers = SCALABLE.flatMap((kind) => [
    ...evidence.objects.get(KEYS.kind(kind, service.reference.namespace)).values(),
  ]).filter(({ spec }) => selects(service, templateLabels(spec)));
  const busy = makers.find(({ spec }) => count(spec.replicas ?? 1) > 0);
  const { kind, name } = (busy ?? makers[0])?.reference ?? {};
  if (busy) return verdict("waiting", `It has no endpoints, as ${kind} ${name} has no pods`);
  if (kind) return verdict("suspended", `It has no endpoints, as ${kind} ${name} is scaled to zero`);
  const selector = Object.entries(record(service.spec.selector)).map(
    ([key, value]) => `${key}=${text(value)}`,
  );
  const isSure = standings.every((standing) => standing?.isRead || standing?.refusal);
  return verdict(
    isSure ? "failing" : "waiting",
    `It has no endpoints, as no pod matches its selector ${selector.join()}`,
  );
}

function endpointHealth(service: Item, evidence: Evidence): Health {
  const { namespace, name } = service.reference;
  const standing = evidence.consult("EndpointSlice.discovery.k8s.io", service, SLICES);
  if (!standing?.isRead && !standing?.refusal) return service.health;
  const slices = [...evidence.objects.get(KEYS.slicesOf(namespace, name)).values()];
  if (servesEveryPort(service, slices)) return verdict("ok", "It has a ready endpoint");
  const unserved = verdict("waiting", "It has no ready endpoint");
  const keys = selectorKeys(service);
  if (keys.length === 0 || !evidence.consult("Pod", service)?.isRead)
    return slices.length > 0 ? unserved : service.health;

  const somePod = (test: (pod: Item) => boolean): boolean => {
    for (const pod of evidence.objects.common(keys)) if (!pod.isFinished && test(pod)) return true;
    return false;
  };
  if (!somePod(() => true)) return withoutPods(service, evidence);
  // A port that is given by its number need not be declared.
  const named = records(service.spec.ports).flatMap(({ targetPort }) => text(targetPort) || []);
  const unknown = named.find((port) => !somePod((pod) => declares(pod, port)));
  if (unknown)
    return verdict("failing", `None of its pods has a port named ${unknown}, which is its targetPort`);
  const isReady = slices.length === 0 && somePod(({ health }) => health.state === "ok");
  return isReady ? verdict("ok", "A pod that it selects is ready") : unserved;
}

export function serviceInContext(service: Item, evidence: Evidence): Health {
  if (!service.object.spec || service.spec.type === "ExternalName") return service.health;
  const endpoints = endpointHealth(service, evidence);
  if (service.health.state !== "waiting" || endpoints.state === "failing") return endpoints;
  return explained(service.health, warningAbout(evidence, service, /^\w*LoadBalancer|^Allocation/));
}
