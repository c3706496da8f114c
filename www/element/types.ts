import type { Cluster, WatchStatus } from "../lib/index.js";
import type { KubetideColumn } from "../ui/column-types.js";

/** The `detail` of `kubetide-select` and `kubetide-deleted`: the object of the selected row. */
export interface KubetideSelection {
  readonly apiVersion: string;
  readonly kind: string;
  /** `undefined` for a cluster-wide kind. */
  readonly namespace: string | undefined;
  readonly name: string;
  readonly uid: string;
}

/** The `detail` of `kubetide-view`: how the user has arranged the rows. */
export interface KubetideView {
  readonly filter: string;
  readonly sort: string;
}

/** The events of `<kubetide-table>`. All bubble, and cross shadow roots. */
export interface KubetideEvents {
  /** The user chose a row. */
  "kubetide-select": CustomEvent<KubetideSelection>;
  /** The user filtered or sorted. */
  "kubetide-view": CustomEvent<KubetideView>;
  /** `status` has a new state, reason or error. */
  "kubetide-status": CustomEvent<WatchStatus>;
  /** The selected object was deleted. */
  "kubetide-deleted": CustomEvent<KubetideSelection>;
}

/** `<kubetide-table>`. Every property but `cluster` and `status` is also an attribute, and any may change at any time. */
export interface KubetideTable extends HTMLElement {
  /** What one types after `kubectl get`. */
  resource: string | null | undefined;
  /** One name, or several with commas. Absent: all. Empty: none. */
  namespace: string | null | undefined;
  /** A label selector. */
  selector: string | null | undefined;
  /** The attribute is `field-selector`. */
  fieldSelector: string | null | undefined;
  /** The API server's base URL. Default: the page's origin. */
  url: string | null | undefined;
  /** Shows the columns of `-o wide` too. */
  wide: boolean | undefined;
  /** Shows only the rows that are failing or not ready. */
  problems: boolean | undefined;
  /** The text in the filter box. */
  filter: string | null | undefined;
  /** A column's name, after a `-` for descending order. */
  sort: string | null | undefined;
  /** The selected row: `namespace/name`, or the name alone for a cluster-wide kind. Setting it scrolls there. */
  selected: string | null | undefined;
  /** The columns to show, in order: a list, or text such as `"Name,Status,Image:spec.containers.image"`. */
  columns: string | readonly (string | KubetideColumn)[] | null | undefined;
  /** Whether the rows are what the cluster holds. It is `stopped` while nothing is watched. */
  readonly status: WatchStatus;
  /** Used instead of `url`, for a connection that needs options such as `headers`. */
  cluster: Cluster | null | undefined;
  /** Moves the focus to the rows, where the arrow keys work. `focus()` goes to the filter box. */
  focusRows(): void;
}
