// Measures the package's work without a clock. Import this before the code to measure first runs: V8 counts blocks
// only in functions that it compiles from now on.
import { Session } from "node:inspector/promises";

const session = new Session();
session.connect();
await session.post("Profiler.enable");
await session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

/** How many of the package's functions, branches and loop bodies run during `work`. Wasm is not counted. */
export async function stepsOf(work) {
  // Taking the counts resets them.
  await session.post("Profiler.takePreciseCoverage");
  await work();
  const { result } = await session.post("Profiler.takePreciseCoverage");
  return result
    .filter(({ url }) => url.startsWith(new URL("../../dist/", import.meta.url).href))
    .flatMap(({ functions }) => functions.flatMap(({ ranges }) => ranges))
    .reduce((sum, { count }) => sum + count, 0);
}
