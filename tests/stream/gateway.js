// Stands between the Rust tests and a control plane. wasm-pack serves the tests from another origin, so it
// allows that one. It cuts lists into pages of two, and runs the tests' controls at /control.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { eventually } from "../support/eventually.js";
import { forward } from "../support/host.js";

const RBAC = "/apis/rbac.authorization.k8s.io/v1";

/** Resolves with `{ url, close() }`. */
export async function startGateway(plane) {
  const requests = [];
  let held;
  const controls = {
    request: (method, path, body) => plane.request(method, path, body),
    requests: (namespace) => requests.filter(({ url }) => url.includes(`/namespaces/${namespace}/`)),
    stopApiServer: () => plane.stopApiServer(),
    startApiServer: () => plane.startApiServer(),
    holdRequests: () => {
      held = [];
    },
    releaseRequests: () => {
      for (const send of held) send();
      held = undefined;
    },
    grantAlice: (namespace, verbs) => grantAlice(plane, namespace, verbs),
  };

  const server = createServer(async (incoming, response) => {
    const { origin = "" } = incoming.headers;
    if (!/^http:\/\/127\.0\.0\.1:\d+$/.test(origin)) return response.writeHead(403).end();
    response.setHeader("access-control-allow-origin", origin);
    response.setHeader("access-control-allow-headers", "authorization");
    response.setHeader("access-control-expose-headers", "*");
    if (incoming.method === "OPTIONS") return response.writeHead(204).end();
    if (incoming.url === "/control") {
      try {
        const [name, ...args] = await json(incoming);
        return response.end(JSON.stringify((await controls[name](...args)) ?? null));
      } catch (error) {
        return response.writeHead(500).end(error.message);
      }
    }
    const { url, headers } = incoming;
    const takesGzip = /gzip/.test(headers["accept-encoding"]);
    const record = { url, isWatch: url.includes("watch=1"), takesGzip, open: true };
    requests.push(record);
    response.on("close", () => {
      record.open = false;
    });
    const send = () =>
      record.open && forward(plane.url + url.replace("limit=1000", "limit=2"), headers, response);
    if (held) held.push(send);
    else send();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Lets alice use these verbs on a namespace's ConfigMaps. Resolves with her token. */
async function grantAlice(plane, namespace, verbs) {
  const metadata = { name: "alice" };
  const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs }];
  const binding = { roleRef: { kind: "Role", name: "alice" }, subjects: [{ kind: "User", name: "alice" }] };
  await plane.request("POST", `${RBAC}/namespaces/${namespace}/roles`, { metadata, rules });
  await plane.request("POST", `${RBAC}/namespaces/${namespace}/rolebindings`, { metadata, ...binding });
  const path = `/api/v1/namespaces/${namespace}/configmaps`;
  await eventually(() => plane.request("GET", path, undefined, { user: "alice" }));
  return plane.users.alice.token;
}
