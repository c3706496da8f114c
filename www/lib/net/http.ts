import type { Head } from "../../../build/core/kubetide.js";
import { unlessAborted, whenAborted } from "../abort.js";
import { Fault } from "../errors/fault.js";
import { areHeaders, type Settings } from "../options/connect.js";
import { parseJson, readBody } from "./body.js";
import { Budget } from "./budget.js";
import { type Reply, readHead } from "./head.js";
import { readSocket } from "./socket.js";

interface Answer {
  response: Response;
  head: Head;
}

/** Makes one cluster's requests, and renews its credentials. */
export class Http {
  readonly url: string;
  readonly budget: Budget;
  /** The credentials met a 401 or a redirect, and no new ones have been accepted since. */
  #wasRefused = false;
  /** The last WebSocket did not open. A browser does not say why, so its credentials may have expired. */
  #wasSocketRefused = false;
  readonly #settings: Settings;
  readonly #answered: (head: Head) => void;

  /** `answered` hears the last answer to each request. */
  constructor(settings: Settings, answered: (head: Head) => void) {
    this.#answered = answered;
    this.url = settings.url;
    this.budget = new Budget(settings);
    this.#settings = settings;
  }

  /** Rejects with a `Fault`, unless `signal` aborts. That also cancels the body. */
  get(target: string, headers: Record<string, string>, signal: AbortSignal): Promise<Reply> {
    const reply = this.#send(target, { signal }, headers).then(({ response, head }) => {
      const reader = readBody(response.body);
      whenAborted(signal, () => reader.cancel().catch(() => {}));
      return { ...head, reader };
    });
    return unlessAborted(
      signal,
      reply.catch((error: unknown) => Promise.reject(toFault(error))),
    );
  }

  /** A watch by WebSocket. Aborting `signal` closes it. */
  async openSocket(target: string, signal: AbortSignal): Promise<Reply> {
    const { webSocket = (url: string) => new WebSocket(url) } = this.#settings;
    const refresh = this.#wasRefused || this.#wasSocketRefused;
    try {
      const reply = await readSocket(
        await webSocket(this.url.replace(/^http/, "ws") + target, { refresh }),
        signal,
      );
      this.#wasSocketRefused = false;
      return reply;
    } catch (error) {
      this.#wasSocketRefused ||= !signal.aborted;
      throw error;
    }
  }

  /** A caller's own request. Rejects with a `Fault`. */
  async send(target: string, init: RequestInit): Promise<Response> {
    return (await this.#send(target, init, toRecord(init.headers ?? {}))).response;
  }

  /** A 401 means that the request had no effect. So it is repeated, once, if there can be new credentials. */
  async #send(target: string, init: RequestInit, own: Record<string, string>): Promise<Answer> {
    const refresh = this.#wasRefused;
    let answer = await this.#sendOnce(target, init, own, refresh);
    const mayRepeat = !refresh && typeof this.#settings.headers === "function" && !isStream(init.body);
    if (answer.head.status === 401 && mayRepeat) {
      answer.response.body?.cancel?.().catch(() => {});
      this.#settings.log?.("info", "credentials", "the credentials were refused; asking for new ones");
      answer = await this.#sendOnce(target, init, own, true);
    }
    this.#answered(answer.head);
    return answer;
  }

  async #sendOnce(
    target: string,
    init: RequestInit,
    own: Record<string, string>,
    refresh: boolean,
  ): Promise<Answer> {
    const { credentials } = this.#settings;
    const replaced = ["accept", ...Object.keys(own).map((name) => name.toLowerCase())];
    const shared = Object.entries(await this.#headers(refresh)).filter(
      ([name]) => !replaced.includes(name.toLowerCase()),
    );
    const headers = { ...Object.fromEntries(shared), ...own };
    init.signal?.throwIfAborted();
    try {
      // Without "no-store", Chromium makes a request wait behind an open one for the same URL.
      const defaults: RequestInit = { cache: "no-store", ...(credentials && { credentials }) };
      const response = await this.#fetch(this.url + target, {
        ...defaults,
        ...init,
        headers,
        redirect: "manual",
      });
      let head = readHead(response);
      // New credentials would not help, and the user is not signed out.
      if (head.status === 401 && (await isFromKubelet(target, response))) head = { ...head, status: 502 };
      if (head.status === 401 || head.redirect) this.#wasRefused = true;
      else if (refresh) this.#wasRefused = false;
      return { response, head };
    } catch (error) {
      throw toFault(error);
    }
  }

  async #fetch(url: string, init: RequestInit): Promise<Response> {
    const { fetch = globalThis.fetch } = this.#settings;
    try {
      const response = await fetch(url, init);
      // A Response that a script made has no URL: it took none of the browser's connections.
      if (response.url === "" && response.type === "default") this.budget.lift();
      return response;
    } catch (error) {
      return responseIn(error) ?? Promise.reject(error);
    }
  }

  async #headers(refresh: boolean): Promise<Record<string, string>> {
    const source = this.#settings.headers;
    try {
      const given = (typeof source === "function" ? await source({ refresh }) : source) ?? {};
      // The platform's own error would quote the value.
      if (!areHeaders(given)) throw new TypeError("`headers` gave an invalid header");
      return toRecord(given);
    } catch (error) {
      throw new Fault("headers", 0, "", error);
    }
  }
}

/** A host's `fetch` may throw for an HTTP error, with the `response` or its `status` on what it throws. */
function responseIn(thrown: unknown): Response | undefined {
  const { response, status = response?.status } = Object(thrown) as { response?: Response; status?: unknown };
  if (response instanceof Response && !response.ok && !response.bodyUsed) return response;
  if (typeof status !== "number" || !(status >= 400 && status < 600)) return undefined;
  return new Response(null, {
    status,
    ...(response?.headers instanceof Headers && { headers: response.headers }),
  });
}

/** The API server passes on the status with which a kubelet refuses it a log, under a kind of its own. */
async function isFromKubelet(target: string, response: Response): Promise<boolean> {
  if (!/\/pods\/[^/]+\/log(\?|$)/.test(target)) return false;
  const status = parseJson(await response.clone().text()) as { details?: { kind?: string } } | undefined;
  return status?.details?.kind === "pods/log";
}

/** A plain object keeps the letter case of its names. */
function toRecord(headers: HeadersInit): Record<string, string> {
  return Symbol.iterator in headers ? Object.fromEntries(new Headers(headers)) : headers;
}

/** Such a body can be sent only once. */
function isStream(body: unknown): boolean {
  return body instanceof ReadableStream || Symbol.asyncIterator in Object(body);
}

function toFault(error: unknown): Fault {
  if (error instanceof Fault) return error;
  const code = (error as { cause?: { code?: unknown } } | undefined)?.cause?.code;
  return new Fault("network", 0, typeof code === "string" && /^[A-Z_]+$/.test(code) ? code : "", error);
}
