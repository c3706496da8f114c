// What editors and compilers are told about the element.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { filesUnder } from "../../scripts/lib/files.js";
import { run } from "../package/project.js";
import { root, temporaryFolder, tool } from "../support/processes.js";
import { importSource } from "../support/source.js";

const read = (path) => readFileSync(join(root, path), "utf8");

/** Type-checks one file, and our declarations with it, in a project that has only these packages. */
async function compile(file, source, packages) {
  const project = temporaryFolder();
  mkdirSync(join(project, "node_modules/@types"), { recursive: true });
  // A copy, since from a link the compiler would find the checkout's own packages.
  for (const path of ["package.json", "dist/types"])
    cpSync(join(root, path), join(project, "node_modules/kubetide", path), { recursive: true });
  for (const name of packages)
    symlinkSync(join(root, "node_modules", name), join(project, "node_modules", name));
  writeFileSync(join(project, file), source);
  const options = "--strict --noEmit --target es2022 --module preserve --jsx react-jsx".split(" ");
  assert.equal(await run(project, tool("tsc"), [...options, file]), "");
}

test("React's JSX knows the element, its properties and its events", () =>
  compile(
    "app.tsx",
    `import { useRef } from "react";
    import type { KubetideTable } from "kubetide/element";
    export const Pods = () => (
      <kubetide-table
        key="a" ref={useRef<KubetideTable>(null)} className="a" style={{ height: 300 }} resource="pods" wide
        columns={["Status", { name: "Name", href: (row) => row.name }]}
        onkubetide-status={(event) => event.detail.state satisfies string}
      ><a slot="forbidden" /></kubetide-table>
    );
    // @ts-expect-error: there is no such property
    <kubetide-table resources="pods" />;
    // @ts-expect-error: a column needs a name
    <kubetide-table columns={[{ path: "a" }]} />;
    // @ts-expect-error: other elements are still checked
    <div href="a" />;`,
    ["@types/react"],
  ));

test("the types need neither React nor its types", async () => {
  const source = `import "kubetide/element";
    const table = document.createElement("kubetide-table");
    table.columns = [{ name: "", render: (row) => row.name }];
    table.addEventListener("kubetide-deleted", (event) => event.detail.uid satisfies string);`;
  await compile("app.ts", source, []);
  await compile("app.ts", source, ["react"]);
});

test("the custom elements manifest lists what the class, its styles and the manual have", async () => {
  const { TableElement } = await importSource("www/element/table.ts");
  const [declaration] = JSON.parse(read("www/element/custom-elements.json")).modules[0].declarations;
  const listed = (key) => declaration[key].map(({ name }) => name).sort();
  const source = ["www/element", "www/ui"]
    .flatMap(filesUnder)
    .filter((path) => path.endsWith(".ts"))
    .map(read)
    .join("");
  const found = (text, pattern) => [...new Set(text.match(pattern))].sort();

  assert.deepEqual(listed("attributes"), TableElement.observedAttributes.toSorted());
  const litHooks = /^(constructor|render|updated|scheduleUpdate|willUpdate|firstUpdated|\w+Callback)$/;
  assert.deepEqual(
    listed("members"),
    Object.getOwnPropertyNames(TableElement.prototype)
      .filter((name) => !litHooks.test(name))
      .sort(),
  );
  assert.deepEqual(listed("events"), found(source, /(?<=#fire\(")[\w-]+/g));
  assert.deepEqual(listed("cssProperties"), found(source, /--kubetide-[a-z-]+/g));
  assert.deepEqual(listed("slots"), found(source, /(?<=<slot name=")\w+/g));
  const documented = read("docs/widget.md")
    .match(/(?<=^\|[^|]*parts[^|]*\|).*/gim)
    .join("");
  assert.deepEqual(listed("cssParts"), found(documented, /(?<=`)[\w-]+(?=`)/g));
  for (const part of found(source, /(?<=\bpart=")\w+/g)) assert.ok(listed("cssParts").includes(part), part);
});
