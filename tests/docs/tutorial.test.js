// Follows docs/tutorial.md from the tarball, and then tries recipes in its project. The files and the `npx`
// commands are the pages' own, with other ports. Vite is linked from the checkout, to need no download.
// Each test goes on from the one before it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { linkDependency, pack, run } from "../package/project.js";
import { launchBrowser, openPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { freePort, startProcess, temporaryFolder, tool } from "../support/processes.js";
import { populate } from "./cluster.js";
import { readPage } from "./pages.js";

const tutorial = readPage("docs/tutorial.md").blocks;
const recipes = readPage("docs/recipes.md").blocks;
const commands = tutorial.filter(({ language }) => language === "sh").flatMap(({ code }) => code.split("\n"));
const file = (name) => tutorial.find(({ file }) => file === name).code;
/** The words of the first command that matches. */
const command = (pattern) => commands.find((line) => pattern.test(line)).split(" ");
/** A word by which to find each recipe that is tried. */
const TRIED = ["webPods", "picker", "contexts", "spinner"];
const PODS = "/api/v1/namespaces/default/pods";
const WEB = "/apis/apps/v1/namespaces/default/deployments/web";

const project = temporaryFolder();
let plane, browser, port, server, vite, url, page;

before(async () => {
  [plane, browser, port] = await Promise.all([startControlPlane(), launchBrowser(), freePort(), install()]);
  await populate(plane);
  for (const name of ["vite.config.js", "index.html", "main.js"])
    writeFileSync(join(project, name), file(name).replace("7373", port));
  for (const word of TRIED) {
    const recipe = recipes.find(({ code }) => code.includes(word)).code;
    writeFileSync(join(project, `${word}.js`), file("main.js") + recipe);
    writeFileSync(join(project, `${word}.html`), file("index.html").replace("main.js", `${word}.js`));
  }
  const vitePort = await freePort();
  vite = startProcess(tool("vite"), [...command(/^npx vite/).slice(2), `--port=${vitePort}`], {
    cwd: project,
  });
  url = `http://localhost:${vitePort}`;
  await vite.until(() => fetch(url));
});

after(() => Promise.all([browser?.close(), vite?.kill(), server?.kill(), plane?.stop()]));

async function install() {
  const tarball = await pack();
  assert.equal(basename(command(/^npm install/).at(-1)), basename(tarball.path));
  for (const pattern of [/^npm init/, /^npm pkg/]) await run(project, "npm", command(pattern).slice(1));
  await run(project, "npm", ["install", "--no-audit", "--no-fund", tarball.path]);
  linkDependency(project, "vite");
}

/** Runs one of the tutorial's `npx kubetide` commands, in place of the last. */
async function serve(pattern) {
  await server?.kill("SIGINT");
  const [, name, ...args] = command(pattern).map((word) => word.replace("7373", port));
  const PATH = dirname(plane.kubectlPath) + delimiter + process.env.PATH;
  const env = { ...process.env, PATH, KUBECONFIG: plane.users.admin.kubeconfig };
  server = startProcess(join(project, "node_modules/.bin", name), args, { cwd: project, env });
  await server.until(() => server.output().includes("Ctrl-C"));
}

const rows = () => page.locator("li").allTextContents();
const banner = () => page.getByRole("alert");
const names = (list) => list.items.map(({ metadata }) => metadata.name);

/** Waits until the page has no banner, and lists the pods that `list` gives. */
function assertShows(list) {
  const check = async () => {
    const expected = (await list()).items.map((pod) => `${pod.metadata.name}: ${pod.status.phase}`);
    assert.notDeepEqual(expected, []);
    assert.deepEqual([await rows(), await banner().isVisible()], [expected, false]);
  };
  return eventually(check, { timeoutMs: 90_000 });
}

const demoPods = async () => (await fetch(`http://127.0.0.1:${port}${PODS}`)).json();

/** Opens the tutorial's page with a recipe added. `tab.lines` is what it has logged. */
async function openRecipe(t, word) {
  const tab = await openPage(browser, "about:blank");
  tab.lines = [];
  tab.on("console", (message) => tab.lines.push(message.text()));
  await tab.goto(`${url}/${word}.html`);
  t.after(() => tab.close().then(() => assert.deepEqual(tab.errors, [])));
  return tab;
}

test("the page lists the demo's pods", async () => {
  await serve(/^npx kubetide --demo/);
  page = await openPage(browser, url);
  await assertShows(demoPods);
});

test("the recipe for two clusters shows the nodes of both of the demo's contexts", async (t) => {
  const tab = await openRecipe(t, "contexts");
  await eventually(() => assert.match(tab.lines.at(-1), /^live (?=.*\bdemo\/)(?=.*\bdemo-small\/)/));
});

test("when the demo stops, the rows stay and the banner appears", async () => {
  await server.kill("SIGINT");
  // Well within `staleAfterMs`, so the break itself must have reached the page.
  await banner().getByText("This page may be out of date.").waitFor({ timeout: 15_000 });
  assert.notDeepEqual(await rows(), []);
});

test("when it starts again, the page recovers without a reload", async () => {
  await page.evaluate(() => Object.assign(globalThis, { isFirstLoad: true }));
  await serve(/^npx kubetide --demo/);
  await assertShows(demoPods);
});

test("the same page then follows a real cluster", async () => {
  await serve(/^npx kubetide (?!.*--demo)/);
  await assertShows(() => plane.request("GET", PODS));
  await plane.request("POST", PODS, {
    metadata: { name: "other" },
    spec: { containers: [{ name: "app", image: "app" }] },
  });
  await assertShows(() => plane.request("GET", PODS));
  assert.deepEqual([await page.evaluate(() => globalThis.isFirstLoad), page.errors], [true, []]);
  await page.close();
});

test("the recipe for a Deployment's pods leaves out other pods", async (t) => {
  assert.deepEqual(names(await plane.request("GET", PODS)), ["other", "web-1", "web-2"]);
  const tab = await openRecipe(t, "webPods");
  await eventually(() => assert.equal(tab.lines.at(-1), "live web-1,web-2"));
});

test("the picker counts the pods of all namespaces, or of one", async (t) => {
  const tab = await openRecipe(t, "picker");
  for (const [label, count] of [
    ["All namespaces", 7],
    ["team-a", 2],
    ["All namespaces", 7],
  ]) {
    await tab.locator("select").selectOption({ label });
    await tab.getByText(`${count} pods`).waitFor();
  }
});

test("the write is refused by the command, and through kubectl proxy its spinner ends on the new value", async (t) => {
  const tab = await openRecipe(t, "spinner");
  const alerts = [];
  tab.on("dialog", (dialog) => dialog.dismiss().then(() => alerts.push(dialog.message())));
  await tab.getByText("Scale up from 1").click();
  await eventually(() => assert.deepEqual(alerts, ["kubetide only reads"]));

  await server.kill("SIGINT");
  const flags = ["--kubeconfig", plane.users.admin.kubeconfig, `--port=${port}`];
  server = startProcess(plane.kubectlPath, ["proxy", ...flags]);
  await server.until(() => server.output().includes("Starting to serve"));
  await tab.reload();
  await tab.getByText("Scale up from 1").waitFor();
  const labelAtEnd = await tab.evaluate(() => {
    const button = document.querySelector("button");
    button.click();
    const spinner = document.querySelector("progress");
    return new Promise((resolve) => (spinner.remove = () => resolve(button.textContent)));
  });
  assert.deepEqual([labelAtEnd, alerts.length], ["Scale up from 2", 1]);
  assert.equal((await plane.request("GET", WEB)).spec.replicas, 2);
});
