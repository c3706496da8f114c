import type { TemplateResult } from "lit";
import type { WatchOptions } from "../lib/index.js";
import { readWatchOptions } from "../lib/options/watch.js";
import { notice } from "../ui/notice.js";
import { PATHS } from "./icons.js";
import { link, type Shell } from "./shell.js";
import { NO_SELECTION, type PageState, scopeOf, selectionOf } from "./state.js";

function canWatch(resource: string, options: WatchOptions): boolean {
  try {
    readWatchOptions(resource, options, Number.POSITIVE_INFINITY);
    return true;
  } catch {
    return false;
  }
}

/** Takes the place of the panes if the library would throw for a name in the URL, since its words are for programmers. */
export function badAddressNotice(shell: Shell): TemplateResult | undefined {
  const { state } = shell;
  const isNot = (what: string, text: string, change: Partial<PageState>): TemplateResult =>
    notice(PATHS.alert, `“${text}” is not the name of ${what}`, "", link(shell, change, "Leave it out"));
  if (!canWatch("pods", scopeOf(state))) return isNot("a namespace", state.namespace, { namespace: "" });
  if (!canWatch(state.resource, {})) return isNot("a kind", state.resource, { resource: "pods" });
  const { resource, options } = selectionOf(state);
  if (state.selected && !canWatch(resource, options)) return isNot("an object", state.selected, NO_SELECTION);
  return undefined;
}
