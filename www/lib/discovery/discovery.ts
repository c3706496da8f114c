import { unlessAborted } from "../abort.js";
import { Fault, faultOfReply } from "../errors/fault.js";
import { parseJson } from "../net/body.js";
import type { Reply } from "../net/head.js";
import type { Http } from "../net/http.js";
import type { Settings } from "../options/connect.js";
import {
  type GroupVersion,
  isPathSafe,
  readAggregated,
  readGroupVersions,
  readResourceList,
  readStale,
} from "./documents.js";
import type { Served } from "./names.js";

const PLAIN = "application/json";
/** One version at a time: across origins, an Accept of over 128 bytes needs a preflight that the server refuses. */
const aggregated = (version: string): string =>
  `${PLAIN};g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList,${PLAIN}`;
/** A group whose server is down must not hold up the rest for long. */
const GROUP_TIMEOUT_MS = 5000;
const MAX_DOCUMENT_BYTES = 64 << 20;
const MAX_REFUSAL_BYTES = 64 << 10;

/** What a cluster serves. */
export interface Kinds {
  /** In the server's order of priority. */
  served: readonly Served[];
  /** Their servers are down, so they may have kinds that `served` lacks. */
  unavailable: readonly GroupVersion[];
}

/** Asks a cluster which kinds it serves. Failures are `Fault`s. */
export class Discovery {
  /** The kinds of the last answer. */
  known: readonly Served[] = [];
  #loading: Promise<Kinds> | undefined;
  /** The last round that ended, well or not. */
  #latest: Promise<Kinds> | undefined;
  readonly #requests = new Set<AbortController>();
  #closed = false;
  readonly #http: Http;
  readonly #settings: Settings;

  constructor(http: Http, settings: Settings) {
    this.#http = http;
    this.#settings = settings;
  }

  /** Callers that overlap share one round of requests. */
  load(): Promise<Kinds> {
    this.#loading ??= this.#loadAll().finally(() => {
      [this.#latest, this.#loading] = [this.#loading, undefined];
    });
    return this.#loading;
  }

  /**
   * For a caller that keeps looking for a kind. Each call gives a round that is new to that caller, which
   * may be another's. So however many are looking, they cost as much as the most frequent one.
   */
  follow(): () => Promise<Kinds> {
    let seen = this.#latest;
    return () => {
      seen = this.#latest && this.#latest !== seen && !this.#loading ? this.#latest : this.load();
      return seen;
    };
  }

  close(): void {
    this.#closed = true;
    for (const request of this.#requests) request.abort();
  }

  async #loadAll(): Promise<Kinds> {
    if (!this.#settings.url) throw new Fault("no-url");
    const roots = ["/api", "/apis"].map(async (root) => {
      const get = (version: string) => this.#get(root, aggregated(version), this.#settings.connectTimeoutMs);
      let document = await get("v2");
      // Kubernetes 1.27 to 1.29 have only the beta, which saves a request for each group.
      if (readGroupVersions(document).length > 1) document = await get("v2beta1");
      const older = readGroupVersions(document).filter(isPathSafe);
      const whole = { served: readAggregated(document), unavailable: readStale(document) };
      return [whole, ...(await Promise.all(older.map((where) => this.#loadGroup(where))))];
    });
    const parts = (await Promise.all(roots)).flat();
    const served = parts.flatMap((part) => part.served);
    if (served.length === 0) throw new Fault("unreadable");
    this.known = served;
    return { served, unavailable: parts.flatMap((part) => part.unavailable) };
  }

  async #loadGroup(where: GroupVersion): Promise<Kinds> {
    const path = where.group ? `/apis/${where.group}/${where.version}` : `/api/${where.version}`;
    try {
      return {
        served: readResourceList(await this.#get(path, PLAIN, GROUP_TIMEOUT_MS), where),
        unavailable: [],
      };
    } catch (fault) {
      if (this.#closed) throw fault;
      this.#settings.log?.("warn", "discovery", `skipped ${path}, which did not answer`);
      const served = this.known.filter(
        ({ group, version }) => group === where.group && version === where.version,
      );
      return { served, unavailable: [where] };
    }
  }

  async #get(path: string, accept: string, timeoutMs: number): Promise<unknown> {
    const request = new AbortController();
    const { signal } = request;
    let timer: ReturnType<typeof setTimeout> | undefined;
    this.#requests.add(request);
    try {
      if (this.#closed) request.abort();
      await this.#http.budget.acquire({ list: true }, signal);
      timer = setTimeout(() => request.abort(), timeoutMs);
      this.#settings.log?.("debug", "discovery", `GET ${path}`);
      const reply = await this.#http.get(path, { Accept: accept }, signal);
      return await unlessAborted(signal, readJson(reply));
    } catch (error) {
      throw error instanceof Fault ? error : new Fault(signal.aborted ? "no-answer" : "network");
    } finally {
      clearTimeout(timer);
      this.#requests.delete(request);
      request.abort();
    }
  }
}

async function readJson(reply: Reply): Promise<unknown> {
  const { status, html, redirect, reader } = reply;
  if (redirect) throw faultOfReply(reply, undefined);
  const decoder = new TextDecoder();
  let text = "";
  let room = status < 300 ? MAX_DOCUMENT_BYTES : MAX_REFUSAL_BYTES;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    room -= chunk.value.length;
    if (room < 0) break;
    text += decoder.decode(chunk.value, { stream: true });
  }
  const json = parseJson(text);
  if (status >= 300) throw faultOfReply(reply, json);
  if (json === undefined) throw new Fault(html ? "web-page" : "unreadable", status);
  return json;
}
