import type { Entry, Path } from "../lib/index.js";

/** What a column's functions are given. Its `object` holds identity and the columns' paths, not every field. */
export type KubetideRow = Entry;

/** A column of `<kubetide-table>`. With no `path` or `value`, it is the printed column of this name. */
export interface KubetideColumn {
  /** The heading. It may be empty for a column with `render`. */
  readonly name: string;
  /** The field to show, as in `select`: `"spec.containers.image"`. */
  readonly path?: Path | undefined;
  /** What to show, sort and filter by. Set `columns` again when its answers change. */
  readonly value?: ((row: KubetideRow) => string | number | boolean | null | undefined) | undefined;
  /** What to sort by, if not the text. With `render` and no `value`, new answers cost nothing until it is sorted. */
  readonly sortValue?: ((row: KubetideRow) => string | number | boolean | null | undefined) | undefined;
  /** Makes the cell a link. Only relative, http and https URLs are allowed. */
  readonly href?: ((row: KubetideRow) => string | URL | null | undefined) | undefined;
  /** Draws the cell. A string stays text. */
  readonly render?: ((row: KubetideRow) => Node | string | number | null | undefined) | undefined;
}
