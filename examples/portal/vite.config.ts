import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import vue from "@vitejs/plugin-vue";
import { defineConfig, type Plugin, type ProxyOptions } from "vite";
import { startDemo } from "../../server/demo/index.js";

const closers: (() => void)[] = [];
const closeDemos: Plugin = {
  name: "close-demos",
  closeBundle() {
    for (const close of closers.splice(0)) close();
  },
};

/** Each cluster's name and address. `CLUSTERS` is "name=url,name=url". Without it, two demo clusters start. */
async function findClusters(): Promise<[name: string, url: string][]> {
  const given = process.env.CLUSTERS?.split(",");
  if (!given)
    return [
      ["east", await hostDemo()],
      ["west", await hostDemo(30)],
    ];
  return given.map((pair) => {
    const [, name, url] = /^\s*([\w-]+)=(https?:\/\/\S+)\s*$/.exec(pair) ?? [];
    if (!name || !url)
      throw new Error(`CLUSTERS takes pairs such as prod=http://127.0.0.1:8001, not "${pair}"`);
    return [name, url];
  });
}

async function hostDemo(pods?: number): Promise<string> {
  const demo = await startDemo({ pods });
  const server = createServer(demo.handle).on("upgrade", demo.upgrade);
  await once(server.listen(0, "127.0.0.1"), "listening");
  closers.push(() => {
    demo.close();
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** The proxy has your rights, so pages of other sites must not use it. Vite answers 404 for `false`. */
function refuseOtherSites({ headers: { origin, host = "" } }: IncomingMessage): false | undefined {
  const isOwn = /^(127\.0\.0\.1|localhost):\d+$/.test(host) && (!origin || origin === `http://${host}`);
  return isOwn ? undefined : false;
}

/** Without this, Vite leaves the page's request open when the cluster's answer breaks off. */
const passOnBreaks: ProxyOptions["configure"] = (proxy) => {
  proxy.on("proxyRes", (answer, _request, response) => answer.on("error", () => response.destroy()));
};

export default defineConfig(async () => {
  const clusters = await findClusters();
  const rewrite = (path: string): string => path.replace(/^\/clusters\/[^/]+/, "");
  const route = (target: string): ProxyOptions => ({
    target,
    rewrite,
    ws: true,
    bypass: refuseOtherSites,
    configure: passOnBreaks,
  });
  return {
    plugins: [
      closeDemos,
      vue({ template: { compilerOptions: { isCustomElement: (tag) => tag === "kubetide-table" } } }),
    ],
    define: { CLUSTER_NAMES: JSON.stringify(clusters.map(([name]) => name)) },
    server: {
      host: "127.0.0.1",
      proxy: Object.fromEntries(clusters.map(([name, url]) => [`/clusters/${name}/`, route(url)])),
    },
  };
});
