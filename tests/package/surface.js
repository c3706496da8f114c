// Describes all that users can depend on. Run as a script (`npm run surface`), it rewrites the record.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { filesUnder } from "../../scripts/lib/files.js";
import { root } from "../support/processes.js";

export const RECORD = join(root, "tests/package/surface.txt");

const read = (path) => readFileSync(join(root, path), "utf8");
const distinct = (names) => [...new Set(names)].sort();

async function entries() {
  const { exports, bin, engines, peerDependencies } = JSON.parse(read("package.json"));
  const lines = [JSON.stringify({ bin, engines, peerDependencies })];
  for (const [path, target] of Object.entries(exports)) {
    const name = path.replace(".", "kubetide");
    const names = target.default ? Object.keys(await import(name)) : [];
    lines.push(`${name} (${target.default ?? target}) ${names.join(", ")}`.trim());
  }
  return lines;
}

function flags() {
  const help = execFileSync(process.execPath, [join(root, "dist/cli.js"), "--help"], { encoding: "utf8" });
  return help.match(/(?<=^ {2})-.*?(?= {2})/gm);
}

/** Attributes are read from the class that the built entry registers. */
function attributes() {
  const script = `
    globalThis.HTMLElement = globalThis.CSSStyleSheet = class {};
    globalThis.customElements = { get() {}, define: (tag, type) => console.log(tag, ...type.observedAttributes) };
    await import("kubetide/element");`;
  const options = { cwd: root, encoding: "utf8" };
  const [tag, ...names] = execFileSync(process.execPath, ["--input-type=module", "-e", script], options)
    .trim()
    .split(" ");
  return names.sort().map((name) => `<${tag} ${name}>`);
}

function styling() {
  const source = ["www/element", "www/ui"].flatMap(filesUnder).map(read).join("");
  const parts = [...source.matchAll(/\bpart="([^"]*)"/g)].flatMap(([, names]) => names.split(" "));
  // A row's further parts are put together as it is drawn, so their names come from the manual.
  for (const [, cell] of read("docs/widget.md").matchAll(/^\|[^|]*parts[^|]*\|(.*)/gim))
    parts.push(...cell.match(/(?<=`)[a-z-]+(?=`)/g));
  return [
    ...distinct(parts).map((part) => `::part(${part})`),
    ...distinct(source.match(/--kubetide-[a-z-]+/g)),
  ];
}

/** Without comments, so that a better sentence is no change. */
function declarations(path) {
  const lines = read(path)
    .replace(/\/\*[\s\S]*?\*\//g, "")
    .split("\n");
  return lines.filter((line) => line.trim() !== "" && !line.startsWith("import "));
}

export async function describeSurface() {
  const sections = [
    ["entries", await entries()],
    ["flags", flags()],
    ["attributes", attributes()],
    ["styling", styling()],
    ...filesUnder("dist/types").map((path) => [path, declarations(path)]),
  ];
  return sections.map(([title, lines]) => `# ${title}\n${lines.join("\n")}\n`).join("\n");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(RECORD, await describeSurface());
