// The JavaScript that the Rust tests import. It runs in the page or the Worker.
const realFetch = globalThis.fetch.bind(globalThis);
let unhandled = 0;
globalThis.addEventListener("unhandledrejection", () => unhandled++);

export const unhandledRejections = () => unhandled;

export async function gatewayUrl() {
  return (await realFetch("/build/stream-gateway.txt", { cache: "no-store" })).text();
}

/** Calls one of the controls in gateway.js. */
export async function control(json) {
  const response = await realFetch(`${await gatewayUrl()}/control`, { method: "POST", body: json });
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

const LIST = JSON.stringify({ kind: "PodList", metadata: { resourceVersion: "5" }, items: [] });
const streamOf = (start) => new Response(new ReadableStream({ start }));
const FETCHES = {
  "rejects with undefined": () => Promise.reject(undefined),
  "rejects with null": () => Promise.reject(null),
  "rejects with a string": () => Promise.reject("no"),
  "rejects with a bare object": () => Promise.reject(Object.create(null)),
  throws: () => {
    throw 7;
  },
  "gives no promise": () => undefined,
  "gives no Response": async () => ({ status: 200 }),
  "gives a used body": async () => {
    const response = new Response(LIST);
    response.body.getReader();
    return response;
  },
  "gives text for bytes": async () => streamOf((stream) => stream.enqueue(LIST)),
  "breaks its body with a number": async () => streamOf((stream) => stream.error(7)),
  "gives a web page": async () => new Response("<p>", { headers: { "content-type": "text/html" } }),
  "is loading its cache": async () =>
    Response.json({ kind: "Status", code: 429, message: "storage is (re)initializing" }, { status: 429 }),
  "gives one huge chunk": async (url) => {
    if (url.includes("watch=1")) return streamOf(() => {});
    const item = (index) => ({ metadata: { name: `item-${index}` }, data: { text: "x".repeat(1000) } });
    const items = Array.from({ length: 1000 }, (_, index) => item(index));
    const bytes = new TextEncoder().encode(JSON.stringify({ ...JSON.parse(LIST), items }));
    return streamOf((stream) => {
      stream.enqueue(bytes);
      stream.close();
    });
  },
};

/** With no name, puts the browser's own back. */
export function replaceFetch(name) {
  globalThis.fetch = name === undefined ? realFetch : FETCHES[name];
}

/** Sets the wall clock forward, as a sleep does. */
export function skipTime(ms) {
  const { now } = Date;
  Date.now = () => now() + ms;
}

/** Makes the browser say that it reached `origin` by `protocol`. Gives the URL of each later request. */
export function claimProtocol(origin, protocol) {
  performance.getEntries = () => [{ name: `${origin}/api`, nextHopProtocol: protocol }];
  const urls = [];
  globalThis.fetch = async (url) => {
    urls.push(url);
    return url.includes("watch=1") ? streamOf(() => {}) : new Response(LIST);
  };
  return urls;
}
