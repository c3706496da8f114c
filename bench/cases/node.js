import { execFile, execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { pagedOrWhole } from "../data/scenarios.js";
import { peerFolder, peerNode } from "../node/peer.js";
import { faster, time } from "../report.js";

const TRIAL = fileURLToPath(new URL("../node/trial.js", import.meta.url));

export async function node({ pods, race, url }) {
  const binary = peerNode();
  const scenario = pagedOrWhole(pods);
  const common = { url, bytes: scenario.list.length, peerFolder: peerFolder() };
  const inNode = async (request) => {
    const running = promisify(execFile)(binary, ["--max-old-space-size=8192", TRIAL], { maxBuffer: 2 ** 28 });
    running.child.stdin.end(JSON.stringify({ ...common, ...request }));
    return JSON.parse((await running).stdout);
  };
  const { floor, peer, ours } = await race(
    scenario,
    { floor: { who: "floor" }, peer: { who: "client-node" }, ours: { who: "kubetide" } },
    inNode,
  );
  const version = execFileSync(binary, ["--version"], { encoding: "utf8" }).trim();
  return [
    {
      work: `the sync in Node ${version}, over loopback HTTP`,
      kubetide: time(ours.ms),
      peer: `client-node: ${time(peer.ms)}`,
      floor: time(floor.ms),
      ...faster(5, peer.ms, ours.ms),
    },
  ];
}
