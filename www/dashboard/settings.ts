/** What the `kubetide` command tells the page. A bare `kubectl proxy` tells nothing. */
export interface Settings {
  readonly demo?: boolean;
  readonly context?: string;
  /** The namespace to show when the URL names none. */
  readonly namespace?: string;
}

export async function loadSettings(): Promise<Settings> {
  try {
    const response = await fetch("./kubetide.json", { signal: AbortSignal.timeout(5000) });
    return response.ok ? { ...(await response.json()) } : {};
  } catch {
    return {};
  }
}
