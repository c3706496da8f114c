// What lies between a client and the test server: a `fetch`, and all that can go wrong with it.
import type { Engine, EngineRequest, Reply } from "./engine.js";

/** Where the API starts in a path, after any prefix. */
const API_PATH = /\/api\/v1(\/|$)|\/apis(\/|$)|\/(api|version|healthz|livez|readyz)\/?$/;
const RESOURCE_PATH = /^\/(?:api|apis\/[^/?]+)\/[^/?]+\/(?:namespaces\/([^/?]+)\/)?[^/?]/;
const REASONS: Record<number, string> = {
  400: "BadRequest",
  401: "Unauthorized",
  403: "Forbidden",
  404: "NotFound",
  405: "MethodNotAllowed",
  410: "Expired",
  429: "TooManyRequests",
  500: "InternalError",
  503: "ServiceUnavailable",
  504: "Timeout",
};
/** Refusals that are about a resource, and so leave discovery working. */
const RESOURCE_REFUSALS = [400, 403, 404, 405, 410];

interface Connection {
  target: string;
  fail(reason: unknown): void;
}

export class Network {
  /** Counts requests, chunks and ends: while it stands still, nothing moves. */
  activity = 0;
  /** Counts the answers that asking again at once would not change. */
  refusals = 0;
  readonly #engine: Engine;
  readonly #open = new Set<Connection>();
  /** By namespace; `undefined` stands for all. */
  readonly #refused = new Map<string | undefined, number>();
  #throttledUntil = 0;
  /** While stalled, what waits for the end of it. */
  #held: Set<() => void> | undefined;
  #closed = false;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get isStalled(): boolean {
    return this.#held !== undefined;
  }

  async fetch(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
    const given = typeof input === "object" && "url" in input ? input : undefined;
    const signal = init.signal ?? given?.signal;
    const url = new URL(given?.url ?? String(input), "memory://kubetide/");
    const headers = new Headers(init.headers ?? given?.headers);
    const body = init.body ?? given?.body;
    const request = {
      method: (init.method ?? given?.method ?? "GET").toUpperCase(),
      target: url.pathname.slice(Math.max(0, url.pathname.search(API_PATH))) + url.search,
      accept: headers.get("accept") ?? "",
      contentType: headers.get("content-type") ?? "",
      body: new Uint8Array(body ? await new Response(body).arrayBuffer() : []),
    };
    if (signal?.aborted) throw signal.reason;
    if (this.#closed) throw new TypeError("fetch failed: the test server is closed");
    this.activity++;
    return new Promise((resolve, reject) => this.#connect(request, signal, resolve, reject));
  }

  drop(affects: (target: string) => boolean = () => true): void {
    for (const connection of [...this.#open]) {
      if (affects(connection.target)) connection.fail(new TypeError("the test server broke the connection"));
    }
  }

  stall(): void {
    this.#held ??= new Set();
  }

  refuse(status: number, namespace: string | undefined): void {
    this.#refused.set(namespace, status);
    this.drop((target) => this.#refusal(target) !== undefined);
  }

  throttle(ms: number): void {
    this.#throttledUntil = Date.now() + ms;
    this.drop();
  }

  clear(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    this.#refused.clear();
    this.#throttledUntil = 0;
    for (const resume of held) resume();
  }

  close(): void {
    this.#closed = true;
    this.drop();
  }

  #connect(
    request: EngineRequest,
    signal: AbortSignal | null | undefined,
    resolve: (response: Response) => void,
    reject: (reason: unknown) => void,
  ): void {
    let reply: Reply | undefined;
    let stream: ReadableStreamDefaultController<Uint8Array> | undefined;
    let heldStep: (() => void) | undefined;
    const finish = () => {
      this.activity++;
      this.#open.delete(connection);
      if (heldStep) this.#held?.delete(heldStep);
      signal?.removeEventListener("abort", abort);
      reply?.cancel();
    };
    const fail = (reason: unknown) => {
      finish();
      reject(reason);
      stream?.error(reason);
    };
    const abort = () => fail(signal?.reason);
    const unlessStalled = (step: () => void) => {
      if (!this.#open.has(connection)) return;
      heldStep = step;
      if (this.#held) this.#held.add(step);
      else step();
    };
    const deliver = (chunk: Uint8Array | undefined) => {
      this.activity++;
      if (chunk) return stream?.enqueue(chunk);
      finish();
      stream?.close();
    };
    const connection = { target: request.target, fail };
    this.#open.add(connection);
    signal?.addEventListener("abort", abort);

    unlessStalled(() => {
      const answer = this.#answer(request);
      reply = answer;
      const source: UnderlyingDefaultSource<Uint8Array> = {
        start(controller) {
          stream = controller;
        },
        // The promise stays pending through a stall, so that no second chunk is taken meanwhile.
        pull: async () => {
          const chunk = await answer.read();
          await new Promise((done) => unlessStalled(() => done(deliver(chunk))));
        },
        cancel: finish,
      };
      const body = new ReadableStream(source, { highWaterMark: 0 });
      resolve(new Response(body, { status: answer.status, headers: answer.headers }));
    });
  }

  #answer(request: EngineRequest): Reply {
    const reply = this.#refusal(request.target) ?? this.#engine.request(request);
    if (reply.status >= 400 && reply.status !== 422) this.refusals++;
    return reply;
  }

  #refusal(target: string): Reply | undefined {
    const wait = this.#throttledUntil - Date.now();
    if (wait > 0) return statusReply(429, { "retry-after": String(Math.ceil(wait / 1000)) });
    const resource = RESOURCE_PATH.exec(target);
    const status = this.#refused.get(resource?.[1]) ?? this.#refused.get(undefined);
    return status && (resource || !RESOURCE_REFUSALS.includes(status)) ? statusReply(status) : undefined;
  }
}

function statusReply(code: number, headers: Record<string, string> = {}): Reply {
  const message = `the test server was told to answer ${code}`;
  const status = {
    kind: "Status",
    apiVersion: "v1",
    status: "Failure",
    message,
    reason: REASONS[code],
    code,
  };
  const chunks = [new TextEncoder().encode(JSON.stringify(status))];
  return {
    status: code,
    headers: { "content-type": "application/json", ...headers },
    isWatch: false,
    read: async () => chunks.pop(),
    cancel: () => {},
  };
}
