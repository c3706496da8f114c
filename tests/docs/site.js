// Bundles the examples of one page of the manual, as a user's bundler would.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "../support/processes.js";
import { components } from "./components.js";

const IMPORTS = { kubetide: "/observed.js", "kubetide/element": "/node_modules/kubetide/dist/element.js" };

/** The free names of examples. `pods` is left out of the record, since the example did not start it. */
const PRELUDE = `
  import { connect } from "kubetide";
  const cluster = connect();
  const pods = cluster.watch("pods", { namespace: "default" });
  Object.assign(globalThis, { connect, cluster, pods, observed: [], given: pods });
  await pods.ready;`;

const RENDER_REACT = `
  import { createElement } from "react";
  import { createRoot } from "react-dom/client";
  for (const [name, component] of Object.entries(example)) {
    if (!/^([A-Z]|default$)/.test(name)) continue;
    createRoot(document.body.appendChild(document.createElement("div"))).render(createElement(component));
  }`;

/** For each language of components, the code that puts `example` on the page. */
const RENDER = {
  jsx: RENDER_REACT,
  tsx: RENDER_REACT,
  vue: `import { createApp } from "vue"; createApp(example.default).mount(document.body);`,
  svelte: `import { flushSync, mount } from "svelte"; mount(example.default, { target: document.body }); flushSync();`,
};

/** What a user's own server would give: a token, and the command's list of contexts. */
const SERVED = {
  token: "a-token",
  "kubetide.json": JSON.stringify({
    contexts: [
      { name: "east", url: "/" },
      { name: "west", url: "/contexts/d2VzdA" },
    ],
  }),
};

/** The name of the script that runs a block, and of its page. */
export const runnerOf = ({ line }) => `run-${line}`;

/**
 * Makes site/, with a page for each of `blocks`, in one run of the bundler. The `loaded` blocks keep their
 * file names there, so that Workers and scripts are found.
 */
export async function buildSite(folder, blocks, loaded) {
  writeFileSync(join(folder, "prelude.js"), PRELUDE);
  for (const block of blocks) {
    const load = block.language === "html" ? "" : `const example = await import("./${block.file}");`;
    writeFileSync(
      join(folder, `${runnerOf(block)}.js`),
      `import "./prelude.js"; ${load} ${RENDER[block.language] ?? ""} globalThis.finished = true;`,
    );
  }
  const observed = join(root, "tests/docs/observed.js");
  const observe = {
    name: "observed",
    setup: (build) => build.onResolve({ filter: /^kubetide$/ }, () => ({ path: observed })),
  };
  await build({
    absWorkingDir: folder,
    entryPoints: [
      ...blocks.map((block) => `${runnerOf(block)}.js`),
      ...loaded.map(({ file }) => file),
      { in: observed, out: "observed" },
    ],
    outdir: "site",
    bundle: true,
    splitting: true,
    format: "esm",
    jsx: "automatic",
    logLevel: "silent",
    plugins: [observe, components],
  });
  const site = join(folder, "site");
  for (const block of blocks) writeFileSync(join(site, `${runnerOf(block)}.html`), pageFor(block));
  for (const [name, text] of Object.entries(SERVED)) writeFileSync(join(site, name), text);
  return site;
}

function pageFor(block) {
  const head = `<!doctype html><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;
  const body = block.language === "html" ? block.code : "";
  return `${head}<script type="module" src="/${runnerOf(block)}.js"></script><body>${body}`;
}
