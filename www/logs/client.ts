// The requests about one pod, each with a time limit.
import type { Cluster } from "../lib/index.js";
import { LineSplitter } from "./lines.js";
import type { Settings } from "./options.js";
import { Problem, parseJson, replyProblem, thrownProblem, unreadable } from "./problem.js";

export type Query = Record<string, string | number | boolean | undefined>;

const MOST_POD_CHARACTERS = 16 << 20;
const MOST_ERROR_CHARACTERS = 64 << 10;

export class Client {
  readonly #cluster: Cluster;
  readonly #settings: Settings;
  readonly #ended: AbortSignal;

  constructor(cluster: Cluster, settings: Settings, ended: AbortSignal) {
    this.#cluster = cluster;
    this.#settings = settings;
    this.#ended = ended;
  }

  async pod(): Promise<unknown> {
    let json = "";
    for await (const text of this.#get(`/${this.#settings.pod}`, {})) {
      json += text;
      if (json.length > MOST_POD_CHARACTERS) throw unreadable("a pod");
    }
    return parseJson(json);
  }

  log(query: Query): AsyncGenerator<string> {
    return this.#get(`/${this.#settings.pod}/log`, { ...query, timestamps: true });
  }

  /** Resolves when the pod is no longer at this version, or the request's time is up. */
  async podChange(resourceVersion: string): Promise<void> {
    const splitter = new LineSplitter(MOST_POD_CHARACTERS);
    // The pod's own version may be too old to watch from, so the watch starts with the pod as it is now.
    for await (const text of this.#get("", {
      watch: true,
      fieldSelector: `metadata.name=${this.#settings.pod}`,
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
    const { namespace, staleAfterMs } = this.#settings;
    const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== false);
    const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
    const url = `/api/v1/namespaces/${namespace}/pods${path}${search && `?${search}`}`;
    const isLong = Boolean(query.follow || query.watch);

    const request = new AbortController();
    const abort = (): void => request.abort();
    this.#ended.throwIfAborted();
    this.#ended.addEventListener("abort", abort, { signal: request.signal });
    const longTimer = isLong ? setTimeout(abort, staleAfterMs / 2) : undefined;
    const inTime = <T>(work: Promise<T>): Promise<T> => unlessSilent(work, request, staleAfterMs);
    try {
      const response = await inTime(this.#cluster.fetch(url, { signal: request.signal, cache: "no-store" }));
      const pieces = textOf(response, inTime);
      if (response.status === 200) return yield* pieces;
      let body = "";
      for await (const text of pieces) {
        body += text;
        if (body.length > MOST_ERROR_CHARACTERS) break;
      }
      throw replyProblem(response, body);
    } catch (thrown) {
      this.#ended.throwIfAborted();
      if (!request.signal.aborted) throw thrownProblem(thrown);
      if (!isLong)
        throw new Problem(
          "timeout",
          `the server was silent for ${staleAfterMs} ms. Check the network and the pod's node.`,
        );
    } finally {
      clearTimeout(longTimer);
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

/** Aborts the request if `work` takes too long. Rejects on any abort, even if a custom `fetch` ignores it. */
async function unlessSilent<T>(work: Promise<T>, request: AbortController, limitMs: number): Promise<T> {
  const { signal } = request;
  const timer = setTimeout(() => request.abort(), limitMs);
  let aborted = (): void => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      aborted = () => reject(signal.reason);
      if (signal.aborted) aborted();
      signal.addEventListener("abort", aborted);
      work.then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", aborted);
  }
}
