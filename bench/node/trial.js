// One contender's sync in a Node process of its own. The request comes on stdin, the result goes to stdout.
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { connect } from "kubetide";
import { drain, finalState, kubetide } from "../page/contenders.js";

const { who, url, bytes, samples, peerFolder } = await json(process.stdin);

function informer({ KubeConfig, CoreV1Api, makeInformer }) {
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: "bench", server: url, skipTLSVerify: true }, { name: "bench" });
  const api = config.makeApiClient(CoreV1Api);
  const cache = makeInformer(config, "/api/v1/pods", () => api.listPodForAllNamespaces());
  // Its models hold Dates, keep managedFields and have no kind; this undoes that for the check alone.
  const asSent = (pod) => {
    const text = JSON.stringify(pod, (key, value) => (key === "managedFields" ? undefined : value));
    return { ...JSON.parse(text.replaceAll('.000Z"', 'Z"')), kind: "Pod", apiVersion: "v1" };
  };
  return {
    ready: cache.start(),
    read: (count) => cache.list().slice(0, count),
    identities: () => cache.list().map((pod) => pod.metadata),
    get: (name, namespace) => asSent(cache.get(name, namespace)),
  };
}

async function run() {
  const peer =
    who === "client-node" &&
    (await import(pathToFileURL(createRequire(`${peerFolder}/`).resolve("@kubernetes/client-node")).href));
  const began = performance.now();
  if (who === "floor") {
    await drain(await fetch(`${url}/api/v1/pods`), bytes);
    return { ms: performance.now() - began };
  }
  const client = peer ? informer(peer) : kubetide({ connect, url, fetch });
  await client.ready;
  client.read(50);
  return { ms: performance.now() - began, state: await finalState(client, samples) };
}

process.stdout.write(JSON.stringify(await run()), () => process.exit(0));
