/** A cluster that the page may show, as /kubetide.json describes it. Under a bare proxy it has only a `url`. */
export interface KubeContext {
  /** As in the kubeconfig. */
  readonly name?: string | undefined;
  /** The path before `/api`. The command gives another whenever the context's cluster, user or name changes. */
  readonly url: string;
  /** The namespace to show when the URL names none. */
  readonly namespace?: string | undefined;
  /** See `ClusterIdentity`. */
  readonly server?: string | undefined;
  /** What makes kubectl choose this context. */
  readonly kubectl?: { readonly flags: readonly string[]; readonly KUBECONFIG?: string } | undefined;
  readonly demo?: boolean;
}

/** What the page's address serves. */
export interface Site {
  readonly demo: boolean;
  readonly contexts: readonly KubeContext[];
  /** The one to show when the URL names none. */
  readonly first: KubeContext;
}

/** What the `kubetide` command tells the page. */
interface SiteFile {
  readonly demo?: boolean;
  readonly context?: string;
  readonly namespace?: string;
  readonly contexts?: readonly KubeContext[];
}

function readFile({ demo = false, context, namespace, contexts = [] }: SiteFile): Site {
  const all = contexts.map((each) => ({ ...each, demo }));
  const first = all.find(({ name }) => name === context) ?? all[0] ?? { name: context, url: "", namespace };
  return { demo, first, contexts: all.length ? all : [first] };
}

export const BARE_PROXY = readFile({});

/** `undefined` if the page's host does not answer. */
export async function loadSite(): Promise<Site | undefined> {
  try {
    const response = await fetch("./kubetide.json", { cache: "no-store", signal: AbortSignal.timeout(5000) });
    const text = await response.text();
    if (response.status >= 500) return undefined;
    // A bare `kubectl proxy` has no such file, and some hosts answer with a page instead.
    return response.ok && text.trimStart().startsWith("{") ? readFile(JSON.parse(text)) : BARE_PROXY;
  } catch {
    return undefined;
  }
}
