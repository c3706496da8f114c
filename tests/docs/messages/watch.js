import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createTestServer } from "kubetide/testing";
import { fakeClock } from "../../support/clock.js";
import { root } from "../../support/processes.js";
import { pod } from "../../ui/objects.js";

const STEP_MS = 100;

/**
 * A cause that lets two minutes pass for a watch of the in-memory server, and gives the last of its errors.
 * `answer(url, send)` stands between the two; `meanwhile(server, step)` is called as the time passes.
 */
function errorOf({ resource = "pods", answer = (_url, send) => send(), meanwhile, ...options }) {
  return async (t, isListed) => {
    const server = await createTestServer();
    const clock = fakeClock({ stepMs: STEP_MS });
    t.after(() => {
      server.close();
      clock.restore();
    });
    server.apply([pod("a"), pod("b")]);
    const fetch = async (url, init) => answer(url, () => server.fetch(url, init), init);
    const messages = [];
    const cluster = server.connect({ url: "http://cluster.test", fetch, ...options });
    cluster.watch(resource).on("error", ({ message }) => messages.push(message));
    for (let step = 0; step < 120_000 / STEP_MS && !messages.some(isListed); step++) {
      meanwhile?.(server, step);
      await clock.pass(STEP_MS);
    }
    return messages.at(-1) ?? "no error";
  };
}

const refused = (status, options) =>
  errorOf({ meanwhile: (server, step) => step === 0 && server.faults.refuse(status, options) });

/** Puts `replace(send)` in place of the replies whose URLs match. */
const instead = (pattern, replace) => (url, send) => (pattern.test(url) ? replace(send) : send());

/** Lets a watch's events through at two a second. */
async function slowly(send) {
  const reply = await send();
  const transform = async (text, out) => {
    for (const line of text.split(/(?<=\n)/)) {
      await new Promise((resolve) => setTimeout(resolve, 500));
      out.enqueue(line);
    }
  };
  const lines = reply.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new TransformStream({ transform }));
  return new Response(lines.pipeThrough(new TextEncoderStream()), reply);
}

async function withMetricsDown(send) {
  const groups = await (await send()).json();
  groups.items.push({
    metadata: { name: "metrics.k8s.io" },
    versions: [{ version: "v1beta1", freshness: "Stale" }],
  });
  return Response.json(groups);
}

/** A cause that needs a process in which nothing has loaded yet. `options` is source text. */
const inNewProcess = (entry, options) => async () => {
  const program = `import { connect } from "${entry}";
    const cluster = connect(${options});
    cluster.watch({ version: "v1", plural: "pods" }).on("error", ({ message }) => {
      console.log(message);
      process.exit();
    });`;
  return (await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], { cwd: root }))
    .stdout;
};

export const watch = {
  "the server is down": errorOf({ answer: () => Promise.reject(new TypeError("fetch failed")) }),
  "a proxy has no server behind it": errorOf({ answer: () => new Response("", { status: 502 }) }),
  "a web server answers": errorOf({
    answer: () => new Response("<!doctype html>", { headers: { "content-type": "text/html" } }),
  }),
  "the login has expired": refused(401),
  "a gateway sends to its login page": errorOf({
    answer: () => Response.redirect("http://login.test/", 302),
  }),
  "there is no role": refused(403, { resource: "pods" }),
  "the kind is misspelt": errorOf({ resource: "podz" }),
  "the kind has no watch": refused(405, { verb: "watch" }),
  "an add-on is down": errorOf({
    resource: "pods.metrics.k8s.io",
    answer: instead(/\/apis$/, withMetricsDown),
  }),
  "a list gets no answer": errorOf({ answer: instead(/\/pods\?/, () => new Promise(() => {})) }),
  "a watch goes silent": errorOf({ meanwhile: (server, step) => step === 10 && server.faults.stall() }),
  "a proxy cuts a list": errorOf({
    answer: instead(/\/pods\?/, async (send) => new Response((await (await send()).text()).slice(0, -20))),
  }),
  "the link is slower than the changes": errorOf({
    answer: instead(/watch=/, slowly),
    meanwhile: (server, step) => server.apply(pod("a", { restarts: step })),
  }),
  "the server forgets each list's version": errorOf({
    answer: instead(/watch=/, () => Response.json({ kind: "Status", code: 410 }, { status: 410 })),
  }),
  "an object is too large": errorOf({
    limits: { maxObjectBytes: 4096 },
    meanwhile: (server, step) => step === 0 && server.apply(pod("large", { image: "x".repeat(5000) })),
  }),
  "there are too many objects": errorOf({ limits: { maxObjects: 1 } }),
  "the wasm is not served": inNewProcess(
    "kubetide/slim",
    '{ url: "http://cluster.test", fetch: () => new Promise(() => {}), wasm: "data:,not-wasm" }',
  ),
  "Node has no origin": inNewProcess("kubetide", ""),
};
