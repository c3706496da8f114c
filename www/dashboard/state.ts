import type { WatchOptions } from "../lib/index.js";

/** All that the page shows, one query parameter each. An empty value is left out of the URL. */
const DEFAULTS = {
  resource: "pods",
  /** Names with commas between, or "" for all. */
  namespace: "",
  selector: "",
  "field-selector": "",
  filter: "",
  sort: "",
  /** `namespace/name` of the object in the detail pane. */
  selected: "",
  /** "overview", or "" for the table. */
  view: "",
  /** What the overview groups by: "namespace", or "" for node. */
  group: "",
  problems: false,
  wide: false,
  timeline: false,
};

export type State = Readonly<typeof DEFAULTS>;
export type Navigate = (change: Partial<State>) => void;

const ALL_NAMESPACES = "*";

export const splitNamespaces = (text: string): string[] => [...new Set(text.match(/[^\s,]+/g))];

export function readState(search: string, defaultNamespace = ""): State {
  const query = new URLSearchParams(search);
  const entries = Object.entries(DEFAULTS).map(([name, fallback]) => {
    const value = query.get(name);
    if (typeof fallback === "boolean") return [name, value !== null && value !== "0" && value !== "false"];
    return [name, value || fallback];
  });
  const state = Object.fromEntries(entries) as State;
  const names = splitNamespaces(state.namespace || defaultNamespace);
  const namespace = names.includes(ALL_NAMESPACES) ? "" : names.join(",");
  return { ...state, namespace, resource: state.view === "overview" ? "pods" : state.resource };
}

export function writeState(state: State, defaultNamespace = ""): string {
  const query = new URLSearchParams();
  const namespace = state.namespace || (defaultNamespace && ALL_NAMESPACES);
  for (const [name, value] of Object.entries({ ...state, namespace })) {
    if (value) query.set(name, value === true ? "1" : value);
  }
  // Legal as they are, and much easier to read.
  return `?${query.toString().replaceAll("%2C", ",").replaceAll("%2F", "/")}`;
}

/** The part of the state that says which objects to watch. */
export function scopeOf(state: State): WatchOptions {
  const names = splitNamespaces(state.namespace);
  return {
    namespace: names.length > 1 ? names : names[0],
    labelSelector: state.selector || undefined,
    fieldSelector: state["field-selector"] || undefined,
  };
}
