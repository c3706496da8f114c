// The scripts that build and test the package.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { which } from "../../scripts/lib/process.js";
import { runJobs } from "../../scripts/lib/workers.js";
import { ensureDrivers } from "../../scripts/tools/browsers.js";
import { root, temporaryFolder } from "../support/processes.js";

test("KUBETIDE_CHROMEDRIVER wins over a chromedriver that comes earlier on PATH", async () => {
  const [other, chosen] = [temporaryFolder(), temporaryFolder()];
  for (const folder of [other, chosen]) writeFileSync(join(folder, "chromedriver"), "", { mode: 0o755 });
  process.env.PATH = `${other}:${chosen}:${process.env.PATH}`;
  process.env.KUBETIDE_CHROMEDRIVER = join(chosen, "chromedriver");
  await ensureDrivers();
  assert.equal(which("chromedriver"), join(chosen, "chromedriver"));
});

/** Gives a test a PATH that holds only these shell scripts, by name, and no setting that names a tool. */
function machineWith(scripts) {
  const bin = temporaryFolder();
  for (const [name, body] of Object.entries(scripts))
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return { bin, env: { PATH: bin, HOME: bin, KUBETIDE_CACHE: join(bin, "cache") } };
}

test("where nothing can be installed, npm test names every missing tool at once, and builds nothing", () => {
  const { env } = machineWith({ git: "" });
  const { status, stderr } = spawnSync(process.execPath, ["scripts/test.js"], {
    cwd: root,
    env,
    encoding: "utf8",
  });
  assert.equal(status, 1);
  const programs = ["cc", "chromium", "chromedriver", "firefox", "WebKitWebDriver", "Xvfb", "script"];
  const fetched = ["Rust", "kube-apiserver", "kubectl", "etcd 3.4", "etcd 3.5", "geckodriver"];
  for (const name of [...programs, ...fetched])
    assert.match(stderr, new RegExp(`^  - .* needs? ${name}`, "m"));
  assert.doesNotMatch(stderr, /need git|==>/);
});

for (const isRoot of [true, false]) {
  test(`on Debian, the packages of the missing programs are installed ${isRoot ? "as root" : "by sudo"}`, () => {
    const { bin, env } = machineWith({
      ...Object.fromEntries(
        ["cc", "git", "script", "chromium", "firefox-esr", "Xvfb", "micromamba"].map((name) => [name, ""]),
      ),
      env: 'exec /usr/bin/env "$@"',
      sudo: 'echo -n "sudo " >>"$HOME/log"; exec "$@"',
      "apt-get": 'echo "$DEBIAN_FRONTEND $*" >>"$HOME/log"',
    });
    const program = `
      import { unmetNeeds } from "./scripts/lib/setup.js";
      import { missingPrograms, startInstall } from "./scripts/tools/system.js";
      const machine = { isDebian: true, isRoot: ${isRoot} };
      console.log(JSON.stringify(await unmetNeeds(false, machine)));
      await (await startInstall(missingPrograms(), machine)).installed;`;
    const options = { cwd: root, env, encoding: "utf8", stdio: "pipe" };
    assert.equal(execFileSync(process.execPath, ["--input-type=module", "-e", program], options), "[]\n");
    const apt = `${isRoot ? "" : "sudo "}noninteractive -qq -o DPkg::Lock::Timeout=600`;
    assert.equal(
      readFileSync(join(bin, "log"), "utf8"),
      `${apt} update\n${apt} install --no-install-recommends chromium-driver webkit2gtk-driver\n`,
    );
  });
}

test("each job runs once, those that compile do not hold up the others, and a failure stops none", async () => {
  const started = [];
  let release;
  const othersDone = new Promise((resolve) => {
    release = resolve;
  });
  const job = (name, compiles, work) => ({
    name,
    compiles,
    async run(env) {
      started.push(name);
      await work?.();
      return env.SHARED;
    },
  });
  const others = Array.from({ length: 20 }, (_, index) => job(`other-${index}`, false));
  const jobs = [
    ...Array.from({ length: 8 }, (_, index) => job(`cargo-${index}`, true, () => othersDone)),
    job("broken", false, () => Promise.reject(new Error("why"))),
    ...others,
    job("last", false, release),
  ];
  const results = [];
  const newShared = () => ({ env: async () => ({ SHARED: "yes" }), stop: async () => {} });
  await runJobs(jobs, newShared, (result) => results.push(result));
  assert.deepEqual(started.toSorted(), jobs.map(({ name }) => name).sort());
  assert.deepEqual(
    results
      .filter(({ passed, output }) => !passed || output !== "yes")
      .map(({ name, output }) => [name, output]),
    [["broken", "why"]],
  );
});
