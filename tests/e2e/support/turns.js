// Runs in the page: watches that must take turns, on a fake clock and so on the in-memory server.
import { fakeClock } from "../../support/clock.js";

/** Every state that a watch has had since all were live. */
export const states = new Set();
let clock;
let requests = 0;

export async function start({ watches, staleAfterMs }) {
  const server = await (await import("kubetide/testing")).createTestServer();
  // Turns are Web Locks, which the browser grants in real time. An answer from it comes after those grants.
  clock = fakeClock({
    stepMs: 100,
    settle: () => navigator.locks.query().then(() => navigator.locks.query()),
  });
  async function fetch(url, init) {
    requests++;
    // A reply with a URL has come over a network, where connections are few.
    return Object.defineProperty(await server.fetch(url, init), "url", { value: url });
  }
  const cluster = server.connect({ url: location.origin, fetch, transport: "fetch", staleAfterMs });
  const all = Array.from({ length: watches }, (_, index) =>
    cluster.watch("pods", { namespace: `n${index}` }),
  );
  while (all.some((watch) => watch.status.state !== "live")) await clock.pass(100);
  for (const watch of all) {
    states.add(watch.status.state);
    watch.on("status", ({ state }) => states.add(state));
  }
}

export async function requestsIn(ms) {
  const before = requests;
  await clock.pass(ms);
  return requests - before;
}
