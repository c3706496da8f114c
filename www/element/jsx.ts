import type { KubetideEvents, KubetideTable } from "./types.js";

type Settable = Exclude<keyof KubetideTable, keyof HTMLElement | "status" | "focusRows">;

/** What `<kubetide-table>` takes in JSX, besides the attributes of any element. */
export type KubetideTableProps = { [Name in Settable]?: KubetideTable[Name] } & {
  [Name in keyof KubetideEvents as `on${Name}`]?: ((event: KubetideEvents[Name]) => void) | undefined;
} & { "field-selector"?: string | undefined; class?: string | undefined };

// React's types are also the global `React`. Adding to that needs no import, so a project without React is
// not asked for them. There the two empty interfaces stay empty; elsewhere they merge with React's own.
declare global {
  namespace React {
    interface HTMLAttributes<T> {}
    interface RefAttributes<T> {}
    namespace JSX {
      interface IntrinsicElements {
        "kubetide-table": React.HTMLAttributes<KubetideTable> &
          React.RefAttributes<KubetideTable> &
          KubetideTableProps;
      }
    }
  }
}
