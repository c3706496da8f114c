// @ts-check
// The programs that tests take from the system, and the Debian packages that hold them.
import { existsSync, readFileSync } from "node:fs";
import { runQuietly, ScriptError, step, which } from "../lib/process.js";

/**
 * @typedef {object} Program
 * @property {string[]} debian The packages to install for it.
 * @property {string[]} [others] Its other names on PATH, and paths where it may be.
 * @property {string} [setting] The environment variable that can give its path.
 */

/** @type {Record<string, Program>} */
const PROGRAMS = {
  cc: { debian: ["gcc", "libc6-dev"] },
  git: { debian: ["git"] },
  script: { debian: ["bsdutils"] },
  chromium: {
    debian: ["chromium", "fonts-dejavu-core"],
    others: [
      "chromium-browser",
      "google-chrome",
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ],
    setting: "KUBETIDE_CHROMIUM",
  },
  chromedriver: { debian: ["chromium-driver"], setting: "KUBETIDE_CHROMEDRIVER" },
  firefox: {
    debian: ["firefox-esr"],
    others: ["firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"],
    setting: "KUBETIDE_FIREFOX",
  },
  WebKitWebDriver: { debian: ["webkit2gtk-driver"], setting: "KUBETIDE_WEBKITDRIVER" },
  Xvfb: { debian: ["xvfb"] },
};

/** @param {string} name A key of `PROGRAMS`. */
function locate(name) {
  const { others = [], setting } = PROGRAMS[name] ?? {};
  const chosen = setting && process.env[setting];
  if (chosen && !existsSync(chosen))
    throw new ScriptError(`${setting} names ${chosen}, which does not exist.`);
  const paths = [name, ...others].map((other) => (other.startsWith("/") ? other : which(other)));
  return chosen || paths.find((path) => path && existsSync(path));
}

/**
 * What to tell a user who lacks a program.
 * @param {string} name
 */
export function describeNeed(name) {
  const { debian = [], setting } = PROGRAMS[name] ?? {};
  const otherwise = setting ? `, or set ${setting} to its path` : "";
  return `the tests need ${name}. Install it (on Debian: ${debian.join(" ")})${otherwise}.`;
}

/**
 * The path of one of `PROGRAMS`.
 * @param {string} name
 */
export function systemProgram(name) {
  const path = locate(name);
  if (path) return path;
  throw new ScriptError(describeNeed(name));
}

export const missingPrograms = () => Object.keys(PROGRAMS).filter((name) => !locate(name));

/** @typedef {{ isDebian: boolean, isRoot: boolean }} Machine */

/** @returns {Machine} */
export function thisMachine() {
  const release = existsSync("/etc/os-release") ? readFileSync("/etc/os-release", "utf8") : "";
  return {
    isDebian: /^ID="?debian"?$/m.test(release) && !!which("apt-get"),
    isRoot: process.getuid?.() === 0,
  };
}

/** @param {Machine} machine */
export const canInstall = ({ isDebian, isRoot }) => isDebian && (isRoot || !!which("sudo"));

/**
 * Starts to install these programs. It resolves once sudo has its password and apt its lists, so that other work
 * can go on beside the download; `installed` resolves at the end.
 * @param {string[]} names
 * @param {Machine} machine
 */
export async function startInstall(names, { isRoot }) {
  const packages = names.flatMap((name) => PROGRAMS[name]?.debian ?? []);
  /** @param {string[]} args */
  const apt = (args) => {
    const options = ["-qq", "-o", "DPkg::Lock::Timeout=600"];
    const line = ["DEBIAN_FRONTEND=noninteractive", "apt-get", ...options, ...args];
    return isRoot ? runQuietly("env", line) : runQuietly("sudo", ["env", ...line]);
  };
  await step(`Installing Debian's ${packages.join(", ")}`, () => apt(["update"]));
  const installed = apt(["install", "--no-install-recommends", ...packages]);
  // The caller awaits it later.
  installed.catch(() => {});
  return { installed };
}
