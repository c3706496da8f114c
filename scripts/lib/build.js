// @ts-check
import { buildPackage } from "./bundle.js";
import { installDependencies } from "./dependencies.js";
import { buildWasm } from "./wasm.js";

/** Takes a checkout in any state to a current dist/, doing only the steps whose inputs changed. */
export async function build() {
  await Promise.all([installDependencies(), buildWasm()]);
  await buildPackage();
}
