// A page's first lists are asked for while the wasm starts. `tests/lib/early.test.js` holds them to a core's.
import { whenAborted } from "../abort.js";
import { pathOf } from "../discovery/names.js";
import type { Clock } from "../live/clock.js";
import type { Reply } from "../net/head.js";
import type { Http } from "../net/http.js";
import type { SourceQuery } from "./source.js";

/** They do not wait for the connection budget, so there must be few. */
const MOST_EARLY = 2;
/** An older answer would be poor evidence. */
const LONGEST_WAIT_MS = 2000;

type Asked = Pick<SourceQuery, "target" | "namespace" | "selection" | "limit">;

export interface EarlyRequest {
  /** Its Accept header, and then its path and query. */
  readonly key: string;
  /** By `performance.now()`. */
  readonly sentAt: number;
  readonly reply: Promise<Reply>;
  readonly abort: AbortController;
  cancelExpiry(): void;
}

/** Requests that were sent before there was a core to read their answers. */
export class EarlyRequests {
  readonly #waiting = new Map<string, EarlyRequest>();

  constructor(
    private readonly http: Http,
    private readonly clock: Clock,
  ) {}

  /** Asks for the first page. Unless a core has taken the request by then, it ends when `signal` aborts. */
  send(query: Asked, signal: AbortSignal): void {
    const [accept, target] = firstPage(query);
    const key = accept + target;
    if (signal.aborted || query.limit || this.#waiting.size >= MOST_EARLY || this.#waiting.has(key)) return;
    const abort = new AbortController();
    const drop = (): void => {
      if (this.#waiting.get(key)?.abort === abort) this.take(query)?.abort.abort();
    };
    const sentAt = performance.now();
    const reply = this.http.get(target, { Accept: accept }, abort.signal);
    reply.catch(() => {});
    const cancelExpiry = this.clock.after(LONGEST_WAIT_MS, drop);
    this.#waiting.set(key, { key, sentAt, reply, abort, cancelExpiry });
    whenAborted(signal, drop);
  }

  /** From now on the caller must end it. */
  take(query: Asked): EarlyRequest | undefined {
    const early = query.limit ? undefined : this.#waiting.get(firstPage(query).join(""));
    early?.cancelExpiry();
    if (early) this.#waiting.delete(early.key);
    return early;
  }
}

const acceptAs = (kind: string): string => `application/json;as=${kind};v=v1;g=meta.k8s.io,application/json`;

/** As `Dialect::page`, `Query::target` and `Ask::accept` make it. */
function firstPage({ target, namespace, selection }: Asked): [accept: string, target: string] {
  const { labelSelector, fieldSelector, form, isTable } = selection;
  const includeObject = isTable && (form === "table" ? "Object" : "Metadata");
  const terms = Object.entries({ labelSelector, fieldSelector, includeObject }).map(([name, value]) =>
    value ? `&${name}=${encode(value)}` : "",
  );
  const path = pathOf({ ...target, namespaced: true }, { namespace });
  const plain = form === "object" ? "application/json" : acceptAs("PartialObjectMetadataList");
  return [
    isTable ? acceptAs("Table") : plain,
    `${path}?pretty=false&limit=${form === "table" ? 250 : 1000}${terms.join("")}`,
  ];
}

/** Only letters, digits and `-._~` stay as they are. */
function encode(text: string): string {
  const byte = (code: number): string => `%${code.toString(16).toUpperCase().padStart(2, "0")}`;
  return text.replace(/[^\w.~-]+/g, (run) => Array.from(new TextEncoder().encode(run), byte).join(""));
}
