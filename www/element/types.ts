import type { Cluster } from "../lib/index.js";

/** The `detail` of `kubetide-select`: the object whose row was chosen. */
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

/** `<kubetide-table>`. Every property but `cluster` is also an attribute, and any may change at any time. */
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
  /** The selected row: `namespace/name`, or the name alone for a cluster-wide kind. */
  selected: string | null | undefined;
  /** Used instead of `url`, for a connection that needs options such as `headers`. */
  cluster: Cluster | null | undefined;
  /** Moves the focus to the rows, where the arrow keys work. `focus()` goes to the filter box. */
  focusRows(): void;
}
