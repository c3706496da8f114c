import { createTestServer } from "kubetide/testing";

export const pod = (name, metadata = {}, rest = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, ...metadata },
  ...rest,
});

export const WIDGET_CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { plural: "widgets", kind: "Widget" },
    versions: [{ name: "v1", served: true, storage: true }],
  },
};

/** A server that is closed when the test ends. */
export async function serverFor(t, options) {
  const server = await createTestServer(options);
  t.after(() => server.close());
  return server;
}

/** A settled watch, with `events` such as "ADDED web" and the codes of its `errors`. */
export async function watched(server, options, resource = "pods") {
  const watch = server.connect().watch(resource, options);
  const [events, errors] = [[], []];
  watch.on("event", ({ type, name }) => events.push(`${type} ${name}`));
  watch.on("error", ({ code }) => errors.push(code));
  await server.settled();
  return { watch, events, errors };
}
