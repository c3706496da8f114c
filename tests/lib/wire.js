// A `fetch` whose requests the test answers by hand, so that it decides every byte.
import { connect } from "kubetide";
import { eventually } from "../support/eventually.js";

export const soon = (check) => eventually(check, { intervalMs: 2, timeoutMs: 15_000 });

export function pod(name, version, { namespace = "ns", uid = `uid-${name}`, metadata, ...rest } = {}) {
  const identity = { name, namespace, uid, resourceVersion: String(version) };
  return { apiVersion: "v1", kind: "Pod", metadata: { ...identity, ...metadata }, ...rest };
}

export const names = (watch) => watch.entries().map((entry) => entry.name);

/** Collects a watch's events as text, such as "ADDED a". */
export function hear(watch, name = "event") {
  const heard = [];
  watch.on(name, (event) => heard.push(`${event.type} ${event.name}${event.initial ? " initial" : ""}`));
  return heard;
}

export function hearStates(watch) {
  const states = [];
  watch.on("status", ({ state }) => state !== states.at(-1) && states.push(state));
  return states;
}

class Request {
  /** The client has let go of the body. */
  cancelled = false;
  #body;

  constructor(url, init, respond, reject, expected) {
    Object.assign(this, { url: new URL(url), init, respond, reject, expected });
  }

  param(name) {
    return this.url.searchParams.get(name);
  }

  open() {
    const body = new ReadableStream({
      start: (controller) => {
        this.#body = controller;
      },
      cancel: () => {
        this.cancelled = true;
      },
    });
    this.respond(new Response(body));
    return this;
  }

  /** Sends `[type, object]` pairs in one chunk. */
  send(...events) {
    return this.write(events.map(([type, object]) => `${JSON.stringify({ type, object })}\n`).join(""));
  }

  write(text) {
    if (!this.#body) this.open();
    this.#body.enqueue(new TextEncoder().encode(text));
    return this;
  }

  /** Answers a list, and gives the watch that will follow it. `next` and `requests` leave that one out. */
  sync(version, objects) {
    return this.list({ metadata: { resourceVersion: String(version) }, items: objects });
  }

  list(body) {
    this.json(body);
    const watch = new Request(this.url, undefined, (response) => Object.assign(watch, { response }));
    this.expected.push(watch.open());
    return watch;
  }

  /** Sends the start of a list, and stays open. */
  beginList(objects) {
    return this.write(
      `{"kind":"PodList","items":[${objects.map((object) => `${JSON.stringify(object)},`).join("")}`,
    );
  }

  /** Answers a check for a cluster that holds `objects`. */
  sample(version, objects) {
    const more = objects.length > 1 && { continue: "more", remainingItemCount: objects.length - 1 };
    this.json({ metadata: { resourceVersion: String(version), ...more }, items: objects.slice(0, 1) });
  }

  json(body, init) {
    this.respond(Response.json(body, init));
  }

  refuse(code, message = "", headers = {}) {
    this.json({ kind: "Status", code, message }, { status: code, headers });
  }

  expire() {
    this.send(["ERROR", { kind: "Status", code: 410 }]);
  }

  end() {
    this.#body.close();
  }

  cut() {
    this.#body.error(new TypeError("terminated"));
  }
}

/** A cluster on such a `fetch`, closed after the test. `next()` gives each request in turn. */
export function wire(t, options = {}) {
  const requests = [];
  const logs = [];
  const expected = [];
  const fetch = (url, init) => {
    const index = expected.findIndex((watch) => url.includes(`${watch.url.pathname}?watch=`));
    if (index >= 0) return Object.assign(expected.splice(index, 1)[0], { init }).response;
    return new Promise((...settle) => requests.push(new Request(url, init, ...settle, expected)));
  };
  const defaults = { url: "http://cluster.test", backoff: { initialMs: 1, maxMs: 20 } };
  const cluster = connect({ ...defaults, fetch, log: (record) => logs.push(record), ...options });
  t.after(() => cluster.close());
  let taken = 0;
  const next = async () => {
    await soon(() => requests.length > taken);
    return requests[taken++];
  };
  /** The next request for each of `namespaces`. Cores share a time budget, so they ask in no fixed order. */
  const nextFor = async (...namespaces) => {
    const asked = [];
    for (const _ of namespaces) asked.push(await next());
    return namespaces.map((name) => asked.find(({ url }) => url.pathname.includes(`/namespaces/${name}/`)));
  };
  /** A live watch of pods at version 10, and its stream. */
  const live = async (objects, watchOptions) => {
    const watch = cluster.watch("pods", watchOptions);
    watch.on("error", () => {});
    const stream = (await next()).sync(10, objects);
    await watch.ready;
    return { watch, stream };
  };
  return { cluster, requests, logs, next, nextFor, live };
}
