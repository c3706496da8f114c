// @ts-check
// What `npm test` does before its first test: installs the tools, and builds.
import { main } from "./lib/process.js";
import { setUp } from "./lib/setup.js";

await main((args) => setUp({ slow: args.includes("--slow") }));
