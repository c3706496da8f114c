import { setTimeout as sleep } from "node:timers/promises";

const JSON_TYPE = { "content-type": "application/json" };

function faultsOf(plane, gateway, random) {
  const answer = (reply) => async () => {
    gateway.intercept = reply;
    gateway.cut();
    await sleep(random.int(200, 1500));
    gateway.intercept = undefined;
  };
  const status = (code, reason, headers) => ({
    status: code,
    headers: { ...JSON_TYPE, ...headers },
    body: JSON.stringify({
      kind: "Status",
      apiVersion: "v1",
      status: "Failure",
      code,
      reason,
      message: reason,
    }),
  });
  const resumes = (url) => url.includes("watch=") && /resourceVersion=\d/.test(url);
  return {
    reset: () => gateway.cut(),
    "half-open": () => gateway.stall(),
    "cut mid-line": () => gateway.tear(),
    "kubectl proxy killed": () => plane.proxy.restart(),
    "empty 200": answer(({ url }) => (resumes(url) ? { status: 200, headers: JSON_TYPE } : undefined)),
    401: answer(() => status(401, "Unauthorized")),
    403: answer(() => status(403, "Forbidden")),
    410: answer(({ url }) => (resumes(url) ? status(410, "Expired") : undefined)),
    429: answer(() => status(429, "TooManyRequests", { "retry-after": "1" })),
    "502 in HTML": answer(() => ({
      status: 502,
      headers: { "content-type": "text/html" },
      body: "<h1>502</h1>",
    })),
  };
}

/** Gives a function that causes a fault every few seconds until a time, and counts them in `counts`. */
export function prepareFaults(plane, gateway, random, counts) {
  const faults = Object.entries(faultsOf(plane, gateway, random));
  return async (until) => {
    while (Date.now() < until) {
      const [name, cause] = random.pick(faults);
      counts[name] = (counts[name] ?? 0) + 1;
      await cause();
      await sleep(Math.min(random.int(1000, 5000), Math.max(0, until - Date.now())));
    }
  };
}
