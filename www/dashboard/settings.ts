/** A cluster that the page may show. */
export interface Context {
  /** As in the kubeconfig. `undefined` under a bare `kubectl proxy`. */
  readonly name: string | undefined;
  /** For `connect`. `undefined` is the page's origin. */
  readonly url?: string | undefined;
  /** The namespace to show when the URL names none. */
  readonly namespace?: string | undefined;
}

export interface Settings {
  readonly demo: boolean;
  readonly contexts: readonly Context[];
  /** The one to show when the URL names none. */
  readonly first: Context;
}

/** What the `kubetide` command tells the page. */
interface SettingsFile {
  readonly demo?: boolean;
  readonly context?: string;
  readonly namespace?: string;
  readonly contexts?: readonly Context[];
}

async function fetchFile(): Promise<SettingsFile> {
  try {
    const response = await fetch("./kubetide.json", { signal: AbortSignal.timeout(5000) });
    return response.ok ? { ...(await response.json()) } : {};
  } catch {
    // A bare `kubectl proxy` has no such file, and some hosts answer with a page instead.
    return {};
  }
}

export async function loadSettings(): Promise<Settings> {
  const { demo = false, context, namespace, contexts = [] } = await fetchFile();
  const first = contexts.find(({ name }) => name === context) ?? contexts[0] ?? { name: context, namespace };
  return { demo, first, contexts: contexts.length ? contexts : [first] };
}

/** The context that a URL asks for, unless the page was not given it. */
export const findContext = ({ contexts, first }: Settings, name: string | null): Context | undefined =>
  name ? contexts.find((context) => context.name === name) : first;
