// Answers requests for `pods/log`, as an API server and a kubelet do together.
import { type Access, accessOf, isSet } from "../access.js";
import type { Engine, EngineRequest, Reply } from "../engine.js";
import { type Pod, podNamed } from "../objects.js";
import { noContent, Refusal, statusReply } from "../replies.js";
import { chooseContainer, chooseRun, isRunning, type Run, statusOf } from "./run.js";
import { type LogFile, LogStream, logTime, type ReadOptions } from "./stream.js";

export type OpenLog = (run: Run) => LogFile;

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;
const YEAR_SECONDS = 365 * 86_400;

/** Returns a function that answers requests for logs itself, and passes the others to `engine`. */
export function withLogs(engine: Engine, open: OpenLog): (request: EngineRequest) => Reply {
  return (request) => {
    const access = accessOf(request);
    if (access?.resource !== "pods/log" || access.group || !access.namespace) return engine.request(request);
    try {
      return serveLog(engine, open, access);
    } catch (error) {
      if (error instanceof Refusal) return statusReply(error.status, error.message);
      throw error;
    }
  };
}

function serveLog(engine: Engine, open: OpenLog, { verb, namespace, name = "", query }: Access): Reply {
  if (verb !== "get")
    throw new Refusal(405, "the server does not allow this method on the requested resource");
  const options = readOptions(query);
  const pod = engine.get<Pod>(podNamed(namespace, name));
  if (!pod) throw new Refusal(404, `pods "${name}" not found`);
  const container = chooseContainer(pod, query.get("container"));
  // A pod that is not scheduled has no kubelet to ask.
  if (pod.status?.phase === "Pending" && !pod.spec?.nodeName && !statusOf(pod, container)) return noContent();
  const run = chooseRun(pod, container, isSet(query, "previous"));
  const follow = options.follow && isRunning(run, pod);
  const stream = new LogStream(open(run), { ...options, follow });
  const stopWaiting = follow ? whenRunEnds(engine, run, () => stream.stopFollowing()) : undefined;
  return {
    status: 200,
    headers: { "content-type": "text/plain", "cache-control": "no-cache, private" },
    isWatch: false,
    read: () => stream.read(),
    cancel() {
      stream.cancel();
      stopWaiting?.();
    },
  };
}

function readOptions(query: URLSearchParams): ReadOptions {
  const integer = (name: string, least: number): number | undefined => {
    const text = query.get(name);
    if (text === null) return undefined;
    if (!/^[+-]?\d+$/.test(text)) throw new Refusal(400, `${name} must be an integer, not "${text}"`);
    if (Number(text) < least) throw new Refusal(422, `${name} must be at least ${least}`);
    return Number(text);
  };
  const [sinceTime, sinceSeconds] = [query.get("sinceTime"), integer("sinceSeconds", 1)];
  if (sinceTime && sinceSeconds)
    throw new Refusal(422, "at most one of sinceTime and sinceSeconds may be given");
  // The API server passes on only the whole seconds.
  let since = sinceTime ? Math.floor(Date.parse(sinceTime) / 1000) * 1000 : 0;
  if (sinceTime && (!RFC_3339.test(sinceTime) || Number.isNaN(since))) {
    throw new Refusal(400, `sinceTime must be in RFC 3339, not "${sinceTime}"`);
  }
  if (sinceSeconds) since = Math.max(0, Date.now() - sinceSeconds * 1000);
  return {
    follow: isSet(query, "follow"),
    timestamps: isSet(query, "timestamps"),
    tailLines: integer("tailLines", 0) ?? Number.POSITIVE_INFINITY,
    limitBytes: integer("limitBytes", 1) ?? Number.POSITIVE_INFINITY,
    since: logTime(since),
  };
}

/** Watches the run's pod. Returns a function that ends the watch. */
function whenRunEnds(engine: Engine, run: Run, ended: () => void): () => void {
  const { namespace, name } = run.pod.metadata;
  const query = `watch=1&timeoutSeconds=${YEAR_SECONDS}&fieldSelector=metadata.name=${name}`;
  const target = `/api/v1/namespaces/${namespace}/pods?${query}`;
  const watch = engine.request({
    method: "GET",
    target,
    accept: "",
    contentType: "",
    body: new Uint8Array(),
  });
  const wait = async (): Promise<void> => {
    for (let goesOn = true; goesOn; ) {
      goesOn = (await watch.read()) !== undefined && isRunning(run, engine.get(run.pod));
    }
  };
  // It fails only if the server is closed, which ends the run too.
  wait().then(ended, ended);
  return watch.cancel;
}
