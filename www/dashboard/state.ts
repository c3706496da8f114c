import type { WatchOptions } from "../lib/index.js";

/** All that the page shows, one query parameter each. An empty value is left out of the URL. */
const DEFAULTS = {
  /** These three name the cluster: see identity.ts. With none, the page opens the first context. */
  context: "",
  cluster: "",
  server: "",
  resource: "pods",
  /** Names with commas between, or "" for all. */
  namespace: "",
  selector: "",
  "field-selector": "",
  filter: "",
  sort: "",
  /** `namespace/name` of the object in the details. */
  selected: "",
  /** That object's kind, or "" if it is `resource`. */
  "selected-kind": "",
  /** What the details show: "logs", "yaml", or "" for the summary. */
  tab: "",
  /** Whose log is shown, or "" for the default container's. */
  container: "",
  /** Whether the log is that of the run before the last restart. */
  previous: false,
  /** "problems", "overview", or "" for the table. */
  view: "",
  /** What the overview groups by: "namespace", or "" for node. */
  group: "",
  problems: false,
  wide: false,
  timeline: false,
};

export type PageState = Readonly<typeof DEFAULTS>;

const ALL_NAMESPACES = "*";

/** The change that closes the details. */
export const NO_SELECTION = { selected: "", "selected-kind": "", tab: "", container: "", previous: false };

export const splitNamespaces = (text: string): string[] => [...new Set(text.match(/[^\s,]+/g))];

export function readState(search: string, defaultNamespace = ""): PageState {
  const query = new URLSearchParams(search);
  const entries = Object.entries(DEFAULTS).map(([name, fallback]) => {
    const value = query.get(name);
    if (typeof fallback === "boolean") return [name, value !== null && value !== "0" && value !== "false"];
    return [name, value || fallback];
  });
  const state = Object.fromEntries(entries) as PageState;
  const names = splitNamespaces(state.namespace || defaultNamespace);
  const namespace = names.includes(ALL_NAMESPACES) ? "" : names.join(",");
  return { ...state, namespace, resource: state.view === "overview" ? "pods" : state.resource };
}

/** The namespace is always written, since whoever opens the link may have another default. */
export function writeState(state: PageState): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...state, namespace: state.namespace || ALL_NAMESPACES })) {
    if (value) query.set(name, value === true ? "1" : value);
  }
  // Legal as they are, and much easier to read.
  return `?${query.toString().replaceAll("%2C", ",").replaceAll("%2F", "/")}`;
}

/** Whether going from one state to the other is a step for the Back button. */
export function isStep(from: PageState, to: PageState): boolean {
  const names = ["context", "server", "resource", "namespace", "selector", "field-selector", "view"] as const;
  return names.some((name) => from[name] !== to[name]) || !from.selected !== !to.selected;
}

/** The change that shows a kind. What belongs to one kind does not carry over to the next. */
export function showKind(state: PageState, resource: string, view = ""): Partial<PageState> {
  const sameObjects = resource === state.resource && (view === "problems") === (state.view === "problems");
  if (sameObjects) return { view };
  return { ...NO_SELECTION, resource, view, sort: "", filter: "", selector: "", "field-selector": "" };
}

/** The change that opens an object's details. `key` is `namespace/name`, or a name alone. */
export function showObject(state: PageState, resource: string, key: string, tab = ""): Partial<PageState> {
  return {
    ...NO_SELECTION,
    selected: key,
    "selected-kind": resource === state.resource ? "" : resource,
    tab,
  };
}

/** The key of the selected object, if it is of the kind that the table or the overview shows. */
export const selectedRow = (state: PageState): string => (state["selected-kind"] ? "" : state.selected);

/** What to watch for the details. */
export function selectionOf(state: PageState) {
  const { selected } = state;
  const slash = selected.indexOf("/");
  const options = {
    name: selected.slice(slash + 1),
    namespace: slash < 0 ? undefined : selected.slice(0, slash),
  };
  return { resource: state["selected-kind"] || state.resource, options };
}

/** The part of the state that says which objects to watch. */
export function scopeOf(state: PageState): WatchOptions {
  const names = splitNamespaces(state.namespace);
  return {
    namespace: names.length > 1 ? names : names[0],
    labelSelector: state.selector || undefined,
    fieldSelector: state["field-selector"] || undefined,
  };
}
