// The clusters that the page may read: the contexts named on the command line, or the demo's two.
import { Connection } from "./connection.js";
import { CommandError, sentences } from "./error.js";
import { forwardTo } from "./forward.js";
import { Kubeconfig } from "./kubeconfig.js";
import type { Options } from "./options.js";
import { refuse, refuseUpgrade } from "./reply.js";
import type { Backend, Cluster } from "./server.js";
import { warn } from "./terminal.js";

const SECOND_DEMO_PODS = 12;

/** Opens the last context, or the current one. `onEnded` is called if its kubectl ends by itself. */
export async function openContexts(
  { contexts, kubeconfig: file, namespace }: Options,
  onEnded: (end: number | string) => void,
): Promise<Cluster[]> {
  const connectionTo = (name: string) =>
    new Connection(async () => (await Kubeconfig.read(file)).context(name));
  try {
    const kubeconfig = await Kubeconfig.read(file);
    const context = kubeconfig.context(contexts.at(-1));
    const first = connectionTo(context.name);
    await first.open(context);
    first.onEnded = onEnded;

    return [...new Set([...contexts, context.name])].map((name) => {
      warnIfMissing(kubeconfig, name);
      const isFirst = name === context.name;
      const backend = forwardTo(isFirst ? first : connectionTo(name));
      return { name, isFirst, namespace: namespace ?? kubeconfig.namespaceOf(name), backend };
    });
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    throw new CommandError(sentences(error.message, "To look around without a cluster, use --demo."));
  }
}

/** A misspelt name should show now, and not only when the page switches to it. */
function warnIfMissing(kubeconfig: Kubeconfig, name: string): void {
  try {
    kubeconfig.context(name);
  } catch (error) {
    warn((error as Error).message);
  }
}

export async function openDemo({ namespace, pods }: Options): Promise<Cluster[]> {
  // Loaded late: it holds the in-memory server's wasm.
  const { startDemo } = await import("../server/demo/index.js");
  const second = onFirstUse(() => startDemo({ pods: SECOND_DEMO_PODS }));
  return [
    { name: "demo", isFirst: true, namespace, backend: await startDemo({ pods }) },
    { name: "demo-small", isFirst: false, namespace, backend: second },
  ];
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
