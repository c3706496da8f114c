// @ts-check
// Browsers come from the system: they need its libraries.
import { basename, dirname } from "node:path";
import { which } from "../lib/process.js";
import { addToPath } from "./cache.js";
import { kubeTool } from "./kube.js";
import { systemProgram } from "./system.js";

/** These keep Chromium from using the network for purposes of its own. */
export const CHROMIUM_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
];

export const findChromium = () => systemProgram("chromium");
export const findFirefox = () => systemProgram("firefox");

/** Puts the WebDriver servers of Chromium and Firefox on PATH, where wasm-pack looks for them. */
export async function ensureDrivers() {
  for (const driver of [systemProgram("chromedriver"), await kubeTool("geckodriver")]) {
    // Only if need be: a system folder in front would hide the build's own tools.
    if (which(basename(driver)) !== driver) addToPath(dirname(driver));
  }
}
