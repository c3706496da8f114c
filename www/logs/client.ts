// The requests about one pod, each with a time limit. They throw a `Fault`.
import { unlessAborted } from "../lib/abort.js";
import { Fault, faultOfReply } from "../lib/errors/fault.js";
import type { Cluster, KubetideError } from "../lib/index.js";
import type { Clock } from "../lib/live/clock.js";
import { parseJson } from "../lib/net/body.js";
import { readHead } from "../lib/net/head.js";
import { LineSplitter } from "./lines.js";
import type { LogPlan } from "./options.js";

export type Query = Record<string, string | number | boolean | undefined>;

const MOST_POD_CHARACTERS = 16 << 20;
const MOST_ERROR_CHARACTERS = 64 << 10;

export class Client {
  readonly #cluster: Cluster;
  readonly #plan: LogPlan;
  readonly #clock: Clock;
  readonly #ended: AbortSignal;

  constructor(cluster: Cluster, plan: LogPlan, clock: Clock, ended: AbortSignal) {
    this.#cluster = cluster;
    this.#plan = plan;
    this.#clock = clock;
    this.#ended = ended;
  }

  async pod(): Promise<unknown> {
    let json = "";
    for await (const text of this.#get(`/${this.#plan.pod}`, {})) {
      json += text;
      if (json.length > MOST_POD_CHARACTERS) throw new Fault("unreadable");
    }
    return parseJson(json);
  }

  log(query: Query): AsyncGenerator<string> {
    return this.#get(`/${this.#plan.pod}/log`, { ...query, timestamps: true });
  }

  /** Resolves when the pod is no longer at this version, or the request's time is up. */
  async podChange(resourceVersion: string): Promise<void> {
    const splitter = new LineSplitter(MOST_POD_CHARACTERS);
    // The pod's own version may be too old to watch from, so the watch starts with the pod as it is now.
    for await (const text of this.#get("", {
      watch: true,
      fieldSelector: `metadata.name=${this.#plan.pod}`,
    })) {
      for (const line of splitter.push(text)) {
        const event = parseJson(line) as { object?: { metadata?: { resourceVersion?: string } } } | undefined;
        if (event?.object?.metadata?.resourceVersion !== resourceVersion) return;
      }
    }
  }

  /**
   * The body of a reply, in pieces. A request that follows or watches is ended after half of `staleAfterMs`,
   * with no error. Any other fails if it is silent for `staleAfterMs`.
   */
  async *#get(path: string, query: Query): AsyncGenerator<string> {
    const { namespace, staleAfterMs } = this.#plan;
    const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== false);
    const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
    const url = `/api/v1/namespaces/${namespace}/pods${path}${search && `?${search}`}`;
    const isLong = Boolean(query.follow || query.watch);

    const request = new AbortController();
    const abort = (): void => request.abort();
    this.#ended.throwIfAborted();
    this.#ended.addEventListener("abort", abort, { signal: request.signal });
    const cancelEnd = isLong ? this.#clock.after(staleAfterMs / 2, abort) : undefined;
    const inTime = <T>(work: Promise<T>): Promise<T> =>
      unlessAborted(request.signal, work).finally(this.#clock.after(staleAfterMs, abort));
    try {
      const response = await inTime(this.#cluster.fetch(url, { signal: request.signal, cache: "no-store" }));
      const pieces = textOf(response, inTime);
      if (response.status === 200) return yield* pieces;
      let body = "";
      for await (const text of pieces) {
        body += text;
        if (body.length > MOST_ERROR_CHARACTERS) break;
      }
      throw replyFault(response, body);
    } catch (thrown) {
      this.#ended.throwIfAborted();
      if (!request.signal.aborted) throw toFault(thrown);
      if (!isLong) throw new Fault("log-silence");
    } finally {
      cancelEnd?.();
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
    yield decoder.decode(value, { stream: !done });
    if (done) return;
  }
}

/** For a reply with a status other than 200. */
function replyFault(response: Response, body: string): Fault {
  const fault = faultOfReply(readHead(response), parseJson(body));
  const { cause, httpStatus, detail } = fault;
  const hasNoLog = httpStatus === 204 || (cause === "api" && [400, 404].includes(httpStatus));
  return hasNoLog ? new Fault("no-log", httpStatus, detail) : fault;
}

/** For what `cluster.fetch` or a body's reader threw. */
export function toFault(thrown: unknown): Fault {
  if (thrown instanceof Fault) return thrown;
  return Object.assign(new Fault("network", 0, "", thrown), (thrown as KubetideError | undefined)?.fault);
}
