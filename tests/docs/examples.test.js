// Runs every js, ts, jsx, tsx, vue, svelte and html block of the manual, each as a program of its own.
//
// - A block runs in Chromium, on the origin of a real API server that holds what cluster.js lists. It fails
//   on an uncaught error, on an error in the console, and if a watch or a table does not go live. Then a pod
//   comes and goes, so that its listeners run.
// - It may use `connect`, `cluster` and `pods` (a ready watch of the namespace "default") without defining
//   them. React, Vue and Svelte components are rendered, without props. /token answers with a token, and
//   /kubetide.json with two contexts.
// - A page's blocks run side by side, so one must not write to the cluster unless it is clicked.
// - A first line such as `// worker.js` names the block's file, for other blocks of the page to load.
// - A block that imports "vitest" runs under Vitest, and one that imports "node:…" in Node, where
//   127.0.0.1:8001 stands for a kubectl proxy. vite.config.js is run by its page's own test.
// - TypeScript blocks are also type-checked.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { root, startProcess, temporaryFolder, tool } from "../support/processes.js";
import { populate } from "./cluster.js";
import { runInBrowser } from "./in-browser.js";
import { pages } from "./pages.js";

const PROGRAMS = ["js", "jsx", "ts", "tsx", "vue", "svelte", "html"];
/** Any other label might hide a program from this test. */
const NOT_PROGRAMS = ["", "text", "sh", "console", "json", "yaml", "toml", "css", "nginx", "rust", "mermaid"];
const PAGES_WITH_VITE_TEST = ["docs/deployment.md", "docs/tutorial.md"];
const FREE_NAMES = `
  declare const connect: typeof import("kubetide").connect;
  declare const cluster: import("kubetide").Cluster;
  declare const pods: import("kubetide").Watch;`;
let plane;
let browser;

before(async () => {
  [plane, browser] = await Promise.all([startControlPlane(), launchBrowser()]);
  await populate(plane);
});

after(() => Promise.all([browser?.close(), plane?.stop()]));

/** A project that holds a page's blocks as files, and has kubetide and the checkout's packages installed. */
function createProject(blocks) {
  const folder = temporaryFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/kubetide"));
  for (const name of readdirSync(join(root, "node_modules")).filter((name) => !name.startsWith("."))) {
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name));
  }
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  for (const { file, code } of blocks) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), code.replace(/http:\/\/(127\.0\.0\.1|localhost):8001/g, plane.url));
  }
  return folder;
}

async function succeed(t, cwd, command, args) {
  // With this variable, node:test in an example would report to the outer run.
  const running = startProcess(command, args, { cwd, env: { ...process.env, NODE_TEST_CONTEXT: undefined } });
  t.after(() => running.kill());
  assert.equal((await running.ended()).code, 0, running.output());
}

const isForNode = ({ code }) => /from "(vitest"|node:)/.test(code);

function runInNode(t, folder, { code, file, line }) {
  if (!code.includes('from "vitest"')) return succeed(t, folder, process.execPath, [file]);
  const config = `vitest-${line}.config.js`;
  writeFileSync(join(folder, config), `export default { test: { include: ["${file}"] } };`);
  return succeed(t, folder, tool("vitest"), ["run", "--config", config]);
}

/** Gives a function that rejects if its block fails. The first call runs all of `blocks`. */
function browserRun(folder, blocks, loaded = []) {
  let running;
  return async (block) => {
    running ??= runInBrowser({ browser, plane, folder: folder(), blocks, loaded });
    const failures = await running;
    if (failures.has(block)) throw failures.get(block);
  };
}

function checkTypes(t, folder, blocks) {
  writeFileSync(join(folder, "free-names.d.ts"), FREE_NAMES);
  const flags = "--noEmit --strict --skipLibCheck --module preserve --moduleDetection force --jsx react-jsx";
  const files = ["free-names.d.ts", ...blocks.map(({ file }) => file)];
  return succeed(t, folder, tool("tsc"), [...flags.split(" "), "--target", "esnext", ...files]);
}

test("every block's language is known", () => {
  const known = [...PROGRAMS, ...NOT_PROGRAMS];
  const unknown = pages.flatMap(({ path, blocks }) =>
    blocks
      .filter(
        ({ language, code }) => !known.includes(language) || (!language && /^(import|const) /m.test(code)),
      )
      .map(({ line }) => `${path}:${line}`),
  );
  assert.deepEqual(unknown, []);
});

for (const { path, blocks } of pages) {
  const programs = blocks
    .filter(({ language }) => PROGRAMS.includes(language))
    .filter(({ file }) => file !== "vite.config.js" || !PAGES_WITH_VITE_TEST.includes(path));
  if (programs.length === 0) continue;
  const typed = programs.filter(({ language }) => language.startsWith("ts"));
  const loaded = programs.filter((block) =>
    programs.some((other) => other !== block && other.code.includes(`/${block.file}`)),
  );
  const examples = programs.filter((block) => !loaded.includes(block));

  describe(path, { concurrency: true }, () => {
    let folder;
    before(() => {
      folder = createProject(programs);
    });
    const forBrowser = (block) => !isForNode(block);
    const run = browserRun(() => folder, examples.filter(forBrowser), loaded.filter(forBrowser));
    for (const block of examples) {
      test(`the example at ${path}:${block.line} runs`, { timeout: 240_000 }, (t) =>
        isForNode(block) ? runInNode(t, folder, block) : run(block),
      );
    }
    if (typed.length > 0) test("its TypeScript has no type error", (t) => checkTypes(t, folder, typed));
  });
}

describe("a wrong example fails, and a right one beside it passes", () => {
  const blocks = [
    ["js", "render(pods.list());", /render is not defined/],
    ["js", "console.log(pods.list());"],
    ["js", 'pods.on("deleted", (event) => event.object.no.such.field);', /undefined/],
    ["js", 'cluster.watch("pods", { labelSelector: "a b c" });', /selector|400/i],
    ["vue", "<script setup>const right = 1;</script><template>{{ wrong }}</template>", /wrong.* not defined/],
    ["svelte", "<script>const watch = pods;</script>{$watch.rows.length}", /undefined/],
  ].map(([language, code, pattern], line) => ({
    language,
    code,
    pattern,
    line,
    file: `${line}.${language}`,
  }));
  const run = browserRun(() => createProject(blocks), blocks);
  for (const block of blocks) {
    test(block.code, () => (block.pattern ? assert.rejects(run(block), block.pattern) : run(block)));
  }
});
