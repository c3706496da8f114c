// One suite, run against the real kube-apiserver and against the in-memory server.
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe } from "node:test";
import { startControlPlane } from "../support/control-plane.js";
import { importSource } from "../support/source.js";
import { Client } from "./client.js";
import { discoveryCases } from "./discovery.js";
import { kubectlCases } from "./kubectl.js";
import { listCases } from "./lists.js";
import { tableCases } from "./tables.js";
import { watchCases } from "./watches.js";
import { writeCases } from "./writes.js";

async function startReal() {
  const plane = await startControlPlane();
  return { url: plane.url, forgetHistory: () => plane.restartApiServer(), stop: () => plane.stop() };
}

async function startInMemory() {
  const { startEngine } = await importSource("www/testing/engine.ts");
  const { serve } = await importSource("www/demo/http.ts");
  const engine = await startEngine();
  const { handle, upgrade, close } = serve(engine);
  const server = createServer(handle).on("upgrade", upgrade).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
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
    describe("kubectl", () => kubectlCases(api));
    describe("watches", () => watchCases(api, () => server.forgetHistory()));
  });
}
