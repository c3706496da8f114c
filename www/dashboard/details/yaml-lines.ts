import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";

/** Longer documents are shown as plain text: an element for each line would hold up the page. */
const MAX_COLOURED_LINES = 1500;
const LINE = /^((?: |- )*)(?:("[^"]*"|[^\s"'].*?):(?= |$))?(.*)$/s;

export interface YamlLine {
  /** The same for a line that has not changed, wherever it has moved. */
  readonly id: string;
  readonly indent: string;
  readonly key: string | undefined;
  readonly value: string;
  readonly changed: boolean;
}

/** Splits YAML for display, marking the lines that `previous` lacks. `undefined` if it is too long for that. */
export function yamlLines(text: string, previous: readonly YamlLine[] | undefined): YamlLine[] | undefined {
  const lines = text.trimEnd().split("\n");
  if (lines.length > MAX_COLOURED_LINES) return undefined;
  const known = new Set(previous?.map(({ id }) => id));
  const seen = new Map<string, number>();
  const parents: { depth: number; id: string }[] = [];
  let blockDepth = Number.POSITIVE_INFINITY;
  return lines.map((line) => {
    const inBlock = !line.trim() || line.search(/\S/) > blockDepth;
    const [, indent = "", key, value = ""] = inBlock ? ["", "", undefined, line] : (LINE.exec(line) ?? []);
    if (!inBlock) {
      blockDepth = /^ ?[|>][-+\d]*$/.test(value) ? indent.length - (key ? 0 : 1) : Number.POSITIVE_INFINITY;
      while ((parents.at(-1)?.depth ?? -1) >= indent.length) parents.pop();
    }
    const place = `${parents.at(-1)?.id}\n${key}\n${value}`;
    seen.set(place, (seen.get(place) ?? 0) + 1);
    const id = `${place}\n${seen.get(place)}`;
    if (!inBlock) parents.push({ depth: indent.length, id });
    return { id, indent, key, value, changed: previous !== undefined && !known.has(id) };
  });
}

export function yamlView(lines: readonly YamlLine[]): unknown {
  const draw = ({ indent, key, value, changed }: YamlLine): TemplateResult => {
    const literal = /^ (true|false|null|-?[\d.]+|\{\}|\[\])$/.test(value);
    const label = key === undefined ? nothing : html`<span class="key">${key}</span>:`;
    const text = html`<span class=${literal ? "literal" : ""}>${value}\n</span>`;
    return html`<span class="line ${changed ? "flash0" : ""}">${indent}${label}${text}</span>`;
  };
  return repeat(lines, ({ id }) => id, draw);
}
