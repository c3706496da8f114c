// The test server as a `fetch`, with the faults that a test can inject.
import { accessOf } from "./access.js";
import type { EngineRequest, Reply } from "./engine.js";
import { statusReply } from "./replies.js";
import type { RefuseOptions } from "./types.js";

/** Where the API starts in a path, after any prefix. */
const API_PATH = /\/api\/v1(\/|$)|\/apis(\/|$)|\/(api|version|healthz|livez|readyz)\/?$/;
/** Refusals that are about a resource, and so leave discovery working. */
const RESOURCE_REFUSALS = [400, 403, 404, 405, 410];

/** Requests that meet all the conditions get this status. */
interface Rule {
  status: number;
  conditions: [keyof RefuseOptions, string][];
}

interface Connection {
  request: EngineRequest;
  fail(reason: unknown): void;
}

export class Network {
  /** Counts requests, chunks and ends: `settled()` waits until it stops changing. */
  activity = 0;
  /** Counts the answers that asking again at once would not change. */
  refusals = 0;
  readonly #serve: (request: EngineRequest) => Reply;
  readonly #open = new Set<Connection>();
  /** The last that matches decides: the one with the most conditions, and of those the latest. */
  #rules: Rule[] = [];
  #throttledUntil = 0;
  /** While stalled, the steps to take when the stall ends. */
  #held: Set<() => void> | undefined;
  #closed = false;

  constructor(serve: (request: EngineRequest) => Reply) {
    this.#serve = serve;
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

  drop(affects: (request: EngineRequest) => boolean = () => true): void {
    for (const connection of [...this.#open]) {
      if (affects(connection.request)) connection.fail(new TypeError("the test server broke the connection"));
    }
  }

  stall(): void {
    this.#held ??= new Set();
  }

  refuse(status: number, options: RefuseOptions): void {
    const conditions = Object.entries(options).filter(
      ([, value]) => value !== undefined,
    ) as Rule["conditions"];
    this.#rules.push({ status, conditions });
    this.#rules.sort((a, b) => a.conditions.length - b.conditions.length);
    this.drop((request) => this.#refusal(request) !== undefined);
  }

  throttle(ms: number): void {
    this.#throttledUntil = Date.now() + ms;
    this.drop();
  }

  clear(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    this.#rules = [];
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
    const connection = { request, fail };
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
      if (answer.status === 204) finish();
      const body = answer.status === 204 ? null : new ReadableStream(source, { highWaterMark: 0 });
      resolve(new Response(body, { status: answer.status, headers: answer.headers }));
    });
  }

  #answer(request: EngineRequest): Reply {
    const reply = this.#refusal(request) ?? this.#serve(request);
    if (reply.status >= 400) this.refusals++;
    return reply;
  }

  #refusal(request: EngineRequest): Reply | undefined {
    const refuse = (status: number, headers?: Record<string, string>): Reply =>
      statusReply(status, `the test server was told to answer ${status}`, headers);
    const wait = this.#throttledUntil - Date.now();
    if (wait > 0) return refuse(429, { "retry-after": String(Math.ceil(wait / 1000)) });
    const access = accessOf(request);
    const status = this.#rules.findLast(({ conditions }) =>
      conditions.every(([field, value]) => access?.[field] === value),
    )?.status;
    return status && (access || !RESOURCE_REFUSALS.includes(status)) ? refuse(status) : undefined;
  }
}
