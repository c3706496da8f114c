// Records what a real node answers, and plays it back where no node runs. The files are in recordings/.
//
// NAME.json is an object. NAME.jsonl.gz has a line for each request, in the order in which they were sent:
// `{ at, url, status, type, replyAt, body, end, endAt }`. The times are milliseconds from the first request.
// `end` is "ok", "broken", or "aborted" by the client. A request that got no reply has no `status`.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";

const FOLDER = new URL("recordings/", import.meta.url);

/** Only with KUBETIDE_RECORD=1 do the tests of the real node replace the files. */
function save(file, content) {
  if (process.env.KUBETIDE_RECORD === "1") writeFileSync(new URL(file, FOLDER), content);
}

export function saveObject(name, object) {
  const metadata = { ...object.metadata, managedFields: undefined };
  save(`${name}.json`, `${JSON.stringify({ ...object, metadata })}\n`);
}

/** Every recorded object, by its file's name. */
export function loadObjects() {
  const files = readdirSync(FOLDER).filter((file) => file.endsWith(".json"));
  return Object.fromEntries(
    files.map((file) => [file.slice(0, -5), JSON.parse(readFileSync(new URL(file, FOLDER)))]),
  );
}

/** Gives a `fetch` for `connect`, and `save(name)`. No request header is recorded, so no token is. */
export function recordRequests() {
  const exchanges = [];
  let start;
  const now = () => Date.now() - start;

  async function recordingFetch(url, init) {
    start ??= Date.now();
    const exchange = { at: now(), url: pathOf(url), body: "", end: "aborted" };
    exchanges.push(exchange);
    const finish = (end) => Object.assign(exchange, { end, endAt: now() });
    const fail = (error) => {
      finish(init.signal?.aborted ? "aborted" : "broken");
      throw error;
    };
    const response = await fetch(url, init).catch(fail);
    const type = response.headers.get("content-type");
    Object.assign(exchange, { status: response.status, type, replyAt: now() });
    if (!response.body) {
      finish("ok");
      return response;
    }
    const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
    const body = new ReadableStream({
      async pull(controller) {
        const { done, value } = await reader.read().catch(fail);
        exchange.body += decoder.decode(value, { stream: !done });
        if (!done) return controller.enqueue(value);
        finish("ok");
        controller.close();
      },
      cancel: (reason) => reader.cancel(reason),
    });
    return new Response(body, response);
  }

  const lines = () => exchanges.map((exchange) => `${JSON.stringify(exchange)}\n`).join("");
  return { fetch: recordingFetch, save: (name) => save(`${name}.jsonl.gz`, gzipSync(lines(), { level: 9 })) };
}

export function loadRequests(name) {
  const text = gunzipSync(readFileSync(new URL(`${name}.jsonl.gz`, FOLDER))).toString();
  return text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/**
 * Gives a `fetch` that plays `exchanges` at their recorded times, so use it on a fake clock. Each body comes in
 * one piece. A request gets the next recorded reply to its URL, or else the last one. `unrecorded` collects the
 * URLs that have none: the client then asks in a new way, and must be recorded again.
 */
export function replayRequests(exchanges) {
  const unrecorded = [];
  let position = 0;
  let start;

  async function replayingFetch(url, { signal }) {
    start ??= Date.now();
    const isSame = (exchange) => exchange.url === pathOf(url);
    const next = exchanges.findIndex((exchange, index) => index >= position && isSame(exchange));
    const exchange = exchanges[next] ?? exchanges.findLast(isSame);
    position = Math.max(position, next + 1);
    if (!exchange) {
      unrecorded.push(pathOf(url));
      throw new TypeError("not recorded");
    }
    const { status, type, replyAt, body, end, endAt } = exchange;
    const until = (time) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        signal.addEventListener("abort", () => reject(signal.reason));
        if (time !== undefined) setTimeout(resolve, Math.max(0, start + time - Date.now()));
      });
    async function ended() {
      await until(end === "aborted" ? undefined : endAt);
      if (end === "broken") throw new TypeError("the connection broke");
    }
    await (status === undefined ? ended() : until(replyAt));
    const stream = new ReadableStream({
      start: (controller) => controller.enqueue(Buffer.from(body)),
      pull: (controller) => ended().then(() => controller.close()),
    });
    return new Response(status === 204 ? null : stream, {
      status,
      headers: type ? { "content-type": type } : {},
    });
  }

  return { fetch: replayingFetch, unrecorded };
}

function pathOf(url) {
  const { pathname, search } = new URL(url);
  return pathname + search;
}
