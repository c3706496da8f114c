// The cluster that the examples may assume.
import { eventually } from "../support/eventually.js";

const spec = { containers: [{ name: "web", image: "nginx" }] };
const labels = { app: "web" };
const podsOf = (namespace) => `/api/v1/namespaces/${namespace}/pods`;
const NAMESPACES = ["default", "team-a", "team-b"];

async function createPod(plane, namespace, name) {
  await plane.request("POST", podsOf(namespace), { metadata: { name, labels }, spec });
  await plane.request("PATCH", `${podsOf(namespace)}/${name}/status`, { status: { phase: "Running" } });
}

export async function populate(plane) {
  for (const name of NAMESPACES.slice(1))
    await plane.request("POST", "/api/v1/namespaces", { metadata: { name } });
  for (const namespace of NAMESPACES)
    for (const name of ["web-1", "web-2"]) await createPod(plane, namespace, name);
  await plane.request("POST", "/apis/apps/v1/namespaces/default/deployments", {
    metadata: { name: "web" },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  await plane.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { plural: "widgets", kind: "Widget" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
  await eventually(() => plane.request("GET", "/apis/example.com/v1/widgets"));
}

let passing = 0;

/** Adds, changes and deletes a pod, so that an example's listeners run. Resolves with the pod's name. */
export async function churn(plane) {
  const name = `passing-${++passing}`;
  for (const namespace of NAMESPACES.toReversed()) {
    await createPod(plane, namespace, name);
    await plane.request("DELETE", `${podsOf(namespace)}/${name}`);
  }
  return name;
}
