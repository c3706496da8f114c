import type { Head } from "../../../build/core/kubetide.js";
import { Fault } from "../fault.js";
import { areHeaders, type Settings } from "../options/connect.js";
import { unlessAborted, whenAborted } from "../tasks.js";
import { type BodyReader, readBody } from "./body.js";
import { Budget } from "./budget.js";

/** An answer in plain values, whatever a caller's `fetch` returned. */
export interface Reply extends Head {
  reader: Pick<BodyReader, "read">;
}

/** Makes one cluster's requests. */
export class Http {
  readonly url: string;
  readonly budget: Budget;
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.url = settings.url;
    this.budget = new Budget(settings);
    this.#settings = settings;
  }

  /** Rejects with a `Fault`, unless `signal` aborts. That also cancels the body. */
  get(target: string, own: Record<string, string>, refresh: boolean, signal: AbortSignal): Promise<Reply> {
    return unlessAborted(signal, this.#send(target, own, refresh, signal));
  }

  async #send(
    target: string,
    own: Record<string, string>,
    refresh: boolean,
    signal: AbortSignal,
  ): Promise<Reply> {
    const { credentials, fetch = globalThis.fetch } = this.#settings;
    const headers = { ...(await this.#headers(refresh)), ...own };
    signal.throwIfAborted();
    try {
      // Without "no-store", Chromium makes a request wait behind an open one for the same URL.
      const init: RequestInit = { headers, signal, cache: "no-store", redirect: "manual" };
      const response = await fetch(this.url + target, credentials ? { ...init, credentials } : init);
      // A Response that a script made has no URL: it took none of the browser's connections.
      if (response.url === "" && response.type === "default") this.budget.lift();
      const reply = toReply(response);
      whenAborted(signal, () => reply.reader.cancel().catch(() => {}));
      return reply;
    } catch (error) {
      const code = (error as { cause?: { code?: unknown } } | undefined)?.cause?.code;
      throw new Fault("network", 0, typeof code === "string" && /^[A-Z_]+$/.test(code) ? code : "", error);
    }
  }

  async #headers(refresh: boolean): Promise<Record<string, string>> {
    const source = this.#settings.headers;
    try {
      const given = (typeof source === "function" ? await source({ refresh }) : source) ?? {};
      // The platform's own error would quote the value.
      if (!areHeaders(given)) throw new TypeError("`headers` gave an invalid header");
      const pairs = Symbol.iterator in given ? [...new Headers(given)] : Object.entries(given);
      return Object.fromEntries(pairs.filter(([name]) => name.toLowerCase() !== "accept"));
    } catch (error) {
      throw new Fault("headers", 0, "", error);
    }
  }
}

function toReply(response: Response): Head & { reader: BodyReader } {
  const status = Number(response.status) || 0;
  const html = /html/i.test(response.headers.get("content-type") ?? "");
  const retryAfter = response.headers.get("retry-after") ?? "";
  const delay = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return {
    status,
    html,
    redirect:
      response.type === "opaqueredirect" ||
      (status >= 300 && status < 400) ||
      (html && !!response.redirected),
    audited: !!response.headers.get("audit-id"),
    compressed: /gzip/i.test(response.headers.get("content-encoding") ?? ""),
    retryAfterMs: delay > 0 ? Math.ceil(delay) : 0,
    reader: readBody(response.body),
  };
}
