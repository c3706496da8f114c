import { defineConfig, type ProxyOptions } from "vite";

const USAGE = "Set CLUSTERS to pairs such as east=https://127.0.0.1:6443,west=https://127.0.0.1:7443";

const clusters = (process.env.CLUSTERS ?? "").split(",").map((pair) => {
  const [, name, url] = /^\s*([\w-]+)=(https?:\/\/\S+)\s*$/.exec(pair) ?? [];
  if (!name || !url) throw new Error(USAGE);
  return { name, url };
});

/** It adds no credentials, so the API server judges the page's own token. */
const route = (target: string): ProxyOptions => ({
  target,
  ws: true,
  changeOrigin: true,
  rewrite: (path) => path.replace(/^\/clusters\/[^/]+/, ""),
  // Without this, Vite leaves the page's request open when the cluster's answer breaks off.
  configure: (proxy) =>
    void proxy.on("proxyRes", (answer, _request, response) => answer.on("error", () => response.destroy())),
});

export default defineConfig({
  define: { CLUSTER_NAMES: JSON.stringify(clusters.map(({ name }) => name)) },
  server: {
    host: "127.0.0.1",
    proxy: Object.fromEntries(clusters.map(({ name, url }) => [`/clusters/${name}/`, route(url)])),
  },
});
