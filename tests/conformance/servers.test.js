// One suite, run against the real kube-apiserver and against the in-memory server.
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe } from "node:test";
import { startControlPlane } from "../support/control-plane.js";
import { startKubelet } from "../support/kubelet.js";
import { importSource } from "../support/source.js";
import { Client } from "./client.js";
import { discoveryCases } from "./discovery.js";
import { kubectlCases } from "./kubectl.js";
import { listCases } from "./lists.js";
import { logCases } from "./logs.js";
import { scaleCases } from "./scale.js";
import { tableCases } from "./tables.js";
import { watchCases } from "./watches.js";
import { writeCases } from "./writes.js";

async function startReal() {
  const plane = await startControlPlane();
  const kubelet = await startKubelet(plane);
  return {
    url: plane.url,
    addPod: (options) => kubelet.addPod(options),
    forgetHistory: () => plane.restartApiServer(),
    stop: () => plane.stop().finally(() => kubelet.stop()),
  };
}

async function startInMemory() {
  const { startEngine } = await importSource("server/testing/engine.ts");
  const { serve } = await importSource("server/demo/http.ts");
  const { withLogs } = await importSource("server/testing/logs/route.ts");
  const { WrittenLogs } = await importSource("server/testing/logs/written.ts");
  const { restartContainer } = await importSource("server/testing/pods.ts");
  const engine = await startEngine();
  const logs = new WrittenLogs(engine);
  const request = withLogs(engine, (run) => logs.open(run));
  const { handle, upgrade, close } = serve({ request, close: () => engine.close() });
  const server = createServer(handle).on("upgrade", upgrade).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    addPod({ namespace, name, containers = ["app"], started = true }) {
      const state = started ? { running: {} } : { waiting: { reason: "ContainerCreating" } };
      const spec = { containers: containers.map((name) => ({ name })) };
      const status = { containerStatuses: containers.map((name) => ({ name, state })) };
      engine.apply({ apiVersion: "v1", kind: "Pod", metadata: { namespace, name }, spec, status });
      const control = (target) => ({
        write: (...lines) => logs.write(target, lines),
        restart: () => restartContainer(engine, target),
      });
      return Object.fromEntries(
        containers.map((container) => [container, control({ namespace, pod: name, container })]),
      );
    },
    forgetHistory: () => engine.compact(),
    stop() {
      close();
      server.close().closeAllConnections();
    },
  };
}

for (const [name, start] of Object.entries({
  "the in-memory server": startInMemory,
  "kube-apiserver": startReal,
})) {
  describe(name, () => {
    const api = new Client();
    let server;
    before(async () => {
      server = await start();
      api.url = server.url;
    });
    after(() => server?.stop());

    describe("discovery", () => discoveryCases(api));
    describe("writes", () => writeCases(api));
    describe("lists", () => listCases(api));
    describe("tables", () => tableCases(api));
    describe("scale", () => scaleCases(api));
    describe("logs", () => logCases(api, (options) => server.addPod(options)));
    describe("kubectl", () => kubectlCases(api, (options) => server.addPod(options)));
    describe("watches", () => watchCases(api, () => server.forgetHistory()));
  });
}
