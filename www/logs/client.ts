// The requests about one pod, each with a time limit. They throw a `Fault`.
import { unlessAborted } from "../lib/abort.js";
import { Fault, faultOfReply, quotable } from "../lib/errors/fault.js";
import type { Cluster, KubetideError } from "../lib/index.js";
import type { Clock } from "../lib/live/clock.js";
import { parseJson } from "../lib/net/body.js";
import { readHead } from "../lib/net/head.js";
import { LineSplitter } from "./machine/lines.js";
import type { LogQuery, Piece } from "./machine/steps.js";

type Query = Record<string, string | number | boolean | undefined>;
/** A reply's text in pieces, and then who ended it. */
export type Body = AsyncGenerator<string, Exclude<Piece, string>>;

export interface Target {
  namespace: string;
  pod: string;
  staleAfterMs: number;
}

const MOST_POD_CHARACTERS = 16 << 20;
const MOST_ERROR_CHARACTERS = 64 << 10;
/** A browser can hand over megabytes at once, which would be one long task. */
const PIECE_BYTES = 64 << 10;

export class Client {
  readonly #cluster: Cluster;
  readonly #target: Target;
  readonly #clock: Clock;
  readonly #ended: AbortSignal;

  /** Its requests end when `ended` aborts. */
  constructor(cluster: Cluster, target: Target, clock: Clock, ended: AbortSignal) {
    this.#cluster = cluster;
    this.#target = target;
    this.#clock = clock;
    this.#ended = ended;
  }

  async pod(): Promise<unknown> {
    let json = "";
    for await (const text of this.#get(`/${this.#target.pod}`, {}, "pod-silence")) {
      json += text;
      if (json.length > MOST_POD_CHARACTERS) throw new Fault("unreadable");
    }
    return parseJson(json);
  }

  log({ container, previous, follow, sinceTime, tailLines, limitBytes }: LogQuery): Body {
    const query = { container, previous, follow, sinceTime, tailLines, limitBytes, timestamps: true };
    return this.#get(`/${this.#target.pod}/log`, query, "log-silence");
  }

  /** Resolves when the pod is no longer at this version, or the request's time is up. */
  async podChange(resourceVersion: string): Promise<void> {
    const splitter = new LineSplitter(MOST_POD_CHARACTERS);
    // The pod's own version may be too old to watch from, so the watch starts with the pod as it is now.
    const query = { watch: true, fieldSelector: `metadata.name=${this.#target.pod}` };
    for await (const text of this.#get("", query, "pod-silence")) {
      for (const line of splitter.push(text)) {
        const event = parseJson(line) as { object?: { metadata?: { resourceVersion?: string } } } | undefined;
        if (event?.object?.metadata?.resourceVersion !== resourceVersion) return;
      }
    }
  }

  /**
   * A request that follows or watches is ended after half of `staleAfterMs`, with no error. Any other fails
   * with the cause `silence` if it is silent for `staleAfterMs`.
   */
  async *#get(path: string, query: Query, silence: Fault["cause"]): Body {
    const { namespace, staleAfterMs } = this.#target;
    const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== false);
    const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
    const url = `/api/v1/namespaces/${namespace}/pods${path}${search && `?${search}`}`;
    const isLong = Boolean(query.follow || query.watch);

    const request = new AbortController();
    const abort = (): void => request.abort();
    this.#ended.throwIfAborted();
    this.#ended.addEventListener("abort", abort, { signal: request.signal });
    if (isLong) request.signal.addEventListener("abort", this.#clock.after(staleAfterMs / 2, abort));
    const inTime = <T>(work: Promise<T>): Promise<T> => {
      const result = unlessAborted(request.signal, work);
      return isLong ? result : result.finally(this.#clock.after(staleAfterMs, abort));
    };
    try {
      const response = await inTime(this.#cluster.fetch(url, { signal: request.signal, cache: "no-store" }));
      const pieces = textOf(response, inTime);
      if (response.status !== 200) throw await replyFault(response, pieces);
      yield* pieces;
      return { endedBy: "server" };
    } catch (thrown) {
      this.#ended.throwIfAborted();
      if (!request.signal.aborted) throw toFault(thrown);
      if (!isLong) throw new Fault(silence);
      return { endedBy: "timer" };
    } finally {
      abort();
    }
  }
}

async function* textOf(
  response: Response,
  inTime: <T>(work: Promise<T>) => Promise<T>,
): AsyncGenerator<string> {
  const reader = response.body?.getReader();
  const decoder = new TextDecoder();
  while (reader) {
    const { done, value } = await inTime(reader.read());
    if (done) return yield decoder.decode();
    for (let start = 0; start < value.length; start += PIECE_BYTES)
      yield decoder.decode(value.subarray(start, start + PIECE_BYTES), { stream: true });
  }
}

/** For a reply with a status other than 200. */
async function replyFault(response: Response, pieces: AsyncIterable<string>): Promise<Fault> {
  let text = "";
  for await (const piece of pieces) {
    text += piece;
    if (text.length > MOST_ERROR_CHARACTERS) break;
  }
  const body = parseJson(text) as { message?: unknown; details?: { kind?: unknown } } | undefined;
  const fault = faultOfReply(readHead(response), body);
  const { cause, httpStatus, detail } = fault;
  const hasNoLog = httpStatus === 204 || (cause === "api" && [400, 404].includes(httpStatus));
  if (hasNoLog) return new Fault("no-log", httpStatus, detail);
  if (cause !== "api" || fault.retryAfterMs) return fault;
  // The API server passes on a kubelet's status under this kind, and names the kubelet's URL if it got no answer.
  const isFromNode = body?.details?.kind === "pods/log";
  if (isFromNode && [401, 403].includes(httpStatus))
    return new Fault("node-refusal", 0, quotable(`${httpStatus}: ${detail}`));
  const isNodeDown = httpStatus >= 500 && (isFromNode || /\/containerLogs\/|dialing backend/.test(detail));
  return isNodeDown ? new Fault("node-down", httpStatus, detail) : fault;
}

/** For what `cluster.fetch` or a body's reader threw. */
export function toFault(thrown: unknown): Fault {
  if (thrown instanceof Fault) return thrown;
  return Object.assign(new Fault("network", 0, "", thrown), (thrown as KubetideError | undefined)?.fault);
}
