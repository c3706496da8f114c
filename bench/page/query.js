import { connect } from "kubetide";
import { heldBytes, load, longestTask, timed } from "./probes.js";
import { Source } from "./source.js";

/** A `fetch` for two kinds. A Source serves only the path of pods. */
async function sourcesFor(who) {
  const [pods, sets] =
    who === "kubetide"
      ? [{ pages: await load("pages") }, { pages: await load("setPages") }]
      : [{ lines: await load("lines") }, { lines: await load("setLines") }];
  const [podSource, setSource] = [new Source(pods), new Source(sets)];
  // The ReplicaSets never change, and a Source can say how far it is only once it has sent an event.
  if (who === "kubetide") setSource.send(await load("setBookmark"));
  const fetch = (url, init) =>
    url.includes("/replicasets")
      ? setSource.fetch(url.replace("/apis/apps/v1/replicasets", "/api/v1/pods"), init)
      : podSource.fetch(url, init);
  return { podSource, fetch };
}

const comparable = ({ phases, top, deployments }) => ({
  phases: Object.fromEntries(phases),
  top,
  deployments: Object.fromEntries(deployments),
});

/** To the first full answer, the memory held then, and to the answer after the changes. */
export async function query({ who, lastChange, overMs }) {
  const start = (await import("./dashboards.js"))[who];
  const [{ podSource, fetch }, later] = [await sourcesFor(who), await load("later")];
  // Keeps the scenario's bytes alive, so that they are in both readings of memory.
  globalThis.parts = [fetch, later];
  const before = await heldBytes();
  const result = {};
  let [dashboard, first, last] = [];
  result.longestInLoad = await longestTask(async () => {
    result.ms = await timed(async () => {
      dashboard = start({ connect, fetch, lastChange });
      await dashboard.ready;
      first = dashboard.answer();
    });
  });
  result.bytes = (await heldBytes(who === "kubetide")) - before;
  result.longest = await longestTask(async () => {
    result.changesMs = await timed(async () => {
      podSource.send(later, overMs);
      await dashboard.done;
      last = dashboard.answer();
    });
  });
  return { ...result, state: { first: comparable(first), last: comparable(last) } };
}
