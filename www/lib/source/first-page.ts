// A page's first lists are asked for while the wasm starts. `tests/lib/early.test.js` holds them to a core's.
import { pathOf } from "../discovery/names.js";
import type { Target } from "../discovery/resolve.js";
import type { Selection } from "../options/watch.js";

const acceptAs = (kind: string): string => `application/json;as=${kind};v=v1;g=meta.k8s.io,application/json`;

/** The request for the first page of a list, as `Dialect::page`, `Query::target` and `Ask::accept` make it. */
export function firstPage(
  target: Target,
  namespace: string,
  { labelSelector, fieldSelector, form, isTable }: Selection,
): [target: string, accept: string] {
  const includeObject = isTable && (form === "table" ? "Object" : "Metadata");
  const terms = Object.entries({ labelSelector, fieldSelector, includeObject }).map(([name, value]) =>
    value ? `&${name}=${encode(value)}` : "",
  );
  return [
    `${pathOf({ ...target, namespaced: true }, { namespace })}?pretty=false&limit=${form === "table" ? 250 : 1000}${terms.join("")}`,
    isTable
      ? acceptAs("Table")
      : form === "object"
        ? "application/json"
        : acceptAs("PartialObjectMetadataList"),
  ];
}

/** Only letters, digits and `-._~` stay as they are. */
function encode(text: string): string {
  const byte = (code: number): string => `%${code.toString(16).toUpperCase().padStart(2, "0")}`;
  return text.replace(/[^\w.~-]+/g, (run) => Array.from(new TextEncoder().encode(run), byte).join(""));
}
