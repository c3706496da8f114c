// `npm run sim -- [--seeds COUNT] [--from FIRST]` or `npm run sim -- --replay SEED`
import { main, run } from "../../scripts/lib/process.js";
import { ensureRust } from "../../scripts/tools/rust.js";

await main(async (args) => {
  await ensureRust();
  const cargo = ["run", "--quiet", "--profile", "sim", "--package", "kubetide-sim"];
  await run("cargo", [...cargo, "--", ...args], { stdio: "inherit" });
});
