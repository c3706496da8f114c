// The clusters that the page may read: the contexts named on the command line, or the demo's two.
import { ContextClient } from "./context-client.js";
import { CommandError, sentences } from "./error.js";
import { forwardTo } from "./forward.js";
import { type ContextInfo, contextUrl } from "./identity.js";
import { Kubeconfig, watchKubeconfig } from "./kubeconfig.js";
import type { Options } from "./options.js";
import { refuse, refuseUpgrade } from "./reply.js";
import type { Backend, ServedContext } from "./server.js";
import { warn } from "./terminal.js";

const SECOND_DEMO_PODS = 12;

/** Opens the last context, or the current one. `onEnded` is called if its kubectl ends by itself. */
export async function openContexts(
  { contexts, kubeconfig: file }: Options,
  onEnded: (end: number | string) => void,
): Promise<ServedContext[]> {
  try {
    const kubeconfig = await Kubeconfig.read(file);
    const first = kubeconfig.context(contexts.at(-1));
    const names = [...new Set([...contexts, first.name])];
    const clusters = names.map((name) => followContext(file, kubeconfig.info(name), name === first.name));
    for (const { client } of clusters.filter(({ isFirst }) => isFirst)) {
      await client.open(first);
      client.onEnded = onEnded;
    }
    for (const name of names) warnIfMissing(kubeconfig, name);
    return clusters;
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    throw new CommandError(sentences(error.message, "To look around without a cluster, use --demo."));
  }
}

/**
 * A context whose `info` follows the kubeconfig. Otherwise a page would show one cluster under a name that
 * means another to kubectl. A kubeconfig that is unreadable, or lacks the context, changes nothing.
 */
function followContext(file: string | undefined, known: ContextInfo, isFirst: boolean) {
  let info = known;
  let lastReading: Promise<unknown> = Promise.resolve();
  const client = new ContextClient(() => {
    // One after the other, so that an older reading cannot end last.
    const reading = lastReading.then(async () => {
      const context = (await Kubeconfig.read(file)).context(known.name);
      info = context.info;
      return context;
    });
    lastReading = reading.catch(() => {});
    return reading;
  });
  watchKubeconfig(file, () => void client.dropIfRedefined());
  return { client, isFirst, info: () => info, backend: (url?: string) => forwardTo(client, url) };
}

/** A misspelt name should show now, and not only when the page switches to it. */
function warnIfMissing(kubeconfig: Kubeconfig, name: string): void {
  try {
    kubeconfig.context(name);
  } catch (error) {
    warn((error as Error).message);
  }
}

export async function openDemo({ pods }: Options): Promise<ServedContext[]> {
  // Loaded late: it holds the in-memory server's wasm.
  const { startDemo } = await import("../server/demo/index.js");
  const demo = (name: string, isFirst: boolean, backend: Backend): ServedContext => ({
    isFirst,
    info: () => ({ name, url: contextUrl(name), server: name }),
    backend: () => backend,
  });
  const second = onFirstUse(() => startDemo({ pods: SECOND_DEMO_PODS }));
  return [demo("demo", true, await startDemo({ pods })), demo("demo-small", false, second)];
}

function onFirstUse(start: () => Promise<Backend>): Backend {
  let started: Promise<Backend> | undefined;
  const backend = () => (started ??= start());
  const failure = ({ message }: Error) => {
    started = undefined;
    return { code: 503, message: `the demo cluster did not start: ${message}` };
  };
  return {
    handle: (request, response) =>
      backend().then(
        ({ handle }) => handle(request, response),
        (error) => refuse(response, failure(error)),
      ),
    upgrade: (request, socket, head) =>
      backend().then(
        ({ upgrade }) => upgrade(request, socket, head),
        (error) => refuseUpgrade(socket, failure(error)),
      ),
  };
}
