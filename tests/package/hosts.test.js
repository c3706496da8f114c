// The tarball, installed into a fresh project, shows a live change in each host, with no bundler settings.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launchBrowser, openPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { startHost } from "../support/host.js";
import { freePort, startProcess, tool } from "../support/processes.js";
import { assertLive, createPod, createProject, pack, run } from "./project.js";

const EVERY_PART = ["#library", "kubetide-table", "#worker"];
const STRICT_CSP = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'";
let plane;
let browser;
let project;

before(async () => {
  [plane, browser, project] = await Promise.all([
    startControlPlane(),
    launchBrowser(),
    // Offline and with scripts off: the tarball needs no other package, no Rust and no install step.
    pack().then(({ path }) => createProject("app", ["--offline", "--ignore-scripts", path])),
  ]);
});

after(() => Promise.all([browser?.close(), plane?.stop()]));

async function serve(t, folder, headers) {
  const host = await startHost({ api: plane.url, folder: join(project, folder), headers });
  t.after(host.close);
  return host.url;
}

function writePage(path, script) {
  writeFileSync(join(project, path), `<!doctype html><body><script type="module" src="${script}"></script>`);
}

test("a plain module script runs the library, the widget and a Worker", async (t) => {
  await assertLive(browser, plane, `${await serve(t, ".")}/plain.html`, EVERY_PART);
});

test("Vite's dev server runs them", async (t) => {
  const port = await freePort();
  // The one setting puts the API on the page's origin; it has no part in bundling.
  const config = { server: { proxy: { "/api": plane.url } } };
  writeFileSync(join(project, "proxy.config.js"), `export default ${JSON.stringify(config)}`);
  const args = ["--config=proxy.config.js", "--host=127.0.0.1", `--port=${port}`];
  const vite = startProcess(tool("vite"), args, { cwd: project });
  t.after(() => vite.kill());
  await vite.until(() => fetch(`http://127.0.0.1:${port}/`));
  await assertLive(browser, plane, `http://127.0.0.1:${port}/`, EVERY_PART);
});

test("a Vite build runs them", async (t) => {
  await run(project, tool("vite"), ["build", "--outDir=vite"]);
  await assertLive(browser, plane, await serve(t, "vite"), EVERY_PART);
});

test("a webpack build runs them", async (t) => {
  const { default: webpack } = await import("webpack");
  const config = {
    mode: "production",
    context: project,
    entry: "./main.js",
    output: { path: join(project, "webpack") },
  };
  const stats = await new Promise((resolve, reject) => {
    webpack(config, (error, stats) => (error ? reject(error) : resolve(stats)));
  });
  const { errors, warnings } = stats.toJson("errors-warnings");
  // webpack advises on any script past 244 KiB before compression. size.test.js holds our own budgets.
  const problems = [...errors, ...warnings.filter(({ message }) => !message.includes("performance"))];
  assert.deepEqual(
    problems.map(({ message }) => message),
    [],
  );
  writePage("webpack/index.html", "main.js");
  await assertLive(browser, plane, await serve(t, "webpack"), EVERY_PART);
});

test("an esbuild bundle runs them", async (t) => {
  await run(project, tool("esbuild"), [
    "main.js",
    "worker.js",
    "--bundle",
    "--format=esm",
    "--outdir=esbuild",
  ]);
  writePage("esbuild/index.html", "main.js");
  await assertLive(browser, plane, await serve(t, "esbuild"), EVERY_PART);
});

test("kubetide/slim runs under a strict CSP", async (t) => {
  writePage("slim.html", "slim.js");
  const url = await serve(t, ".", { "content-security-policy": STRICT_CSP });
  await assertLive(browser, plane, `${url}/slim.html`, ["#library"]);
});

test("a CSP that forbids wasm gives an error that names the missing keyword", async (t) => {
  writePage("slim.html", "slim.js");
  const url = await serve(t, ".", {
    "content-security-policy": STRICT_CSP.replace(" 'wasm-unsafe-eval'", ""),
  });
  const page = await openPage(browser, `${url}/slim.html`);
  t.after(() => page.close());
  await eventually(async () => assert.match(await page.locator("#error").innerText(), /wasm-unsafe-eval/));
});

test("Node imports the entries, sees a change, and exits once the watch stops", async () => {
  const node = startProcess(process.execPath, ["node.js", plane.url], { cwd: project });
  await node.until(() => node.output().includes("ready"));
  const name = await createPod(plane);
  await eventually(() => assert.equal(node.output(), `ConfigMap\nready\n${name}\n`));
  assert.equal((await node.ended()).code, 0);
});

test("npx kubetide --demo serves a dashboard whose rows change", async (t) => {
  const args = ["--offline", "--no", "--", "kubetide", "--demo", "--no-open", "--port=0"];
  const command = startProcess("npx", args, { cwd: project });
  t.after(() => command.kill());
  const [url] = await command.until(() => /http:\S+(?=\n)/.exec(command.output()));
  const page = await openPage(browser, `${url}?resource=pods`);
  t.after(() => page.close());
  await page.getByText(/demo/i).first().waitFor();
  await page
    .getByRole("row", { name: /Running/ })
    .first()
    .waitFor();
  // Ages tick by themselves, so only the words of a row count.
  const rows = async () =>
    (await page.getByRole("row").allInnerTexts()).join().replace(/\b(\d+[smhdy])+\b/g, "");
  const first = await rows();
  await eventually(async () => (await rows()) !== first, { timeoutMs: 60_000, intervalMs: 200 });
  assert.deepEqual(page.errors, []);
});
