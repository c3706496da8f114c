// The demo cluster: the in-memory server, with actors that keep it changing.
import { runControllers } from "../testing/controllers/index.js";
import { startEngine } from "../testing/engine.js";
import { withLogs } from "../testing/logs/route.js";
import { install, keepReleasing } from "./apps.js";
import { runBackups } from "./backups.js";
import { runClaims } from "./claims.js";
import { addFixtures, editFixtures } from "./fixtures.js";
import { demoHost } from "./host.js";
import { type Handlers, serve } from "./http.js";
import { openLog } from "./logs.js";
import { Metrics } from "./metrics.js";
import { Nodes } from "./nodes.js";
import { DEFAULT_PODS, MOST_PODS, planApps } from "./plan.js";
import { World } from "./world.js";

/** A pod's replacement is six changes, so this makes 1,000 changes a second at 50,000 pods. */
const SECONDS_TO_REPLACE_ALL = 300;
const FEWEST_REPLACEMENTS_A_SECOND = 0.5;

/** Resolves once the cluster holds `pods` pods. Rollouts add a few on top, and the failed one keeps two. */
export async function startDemo({
  pods = DEFAULT_PODS,
}: {
  pods?: number | undefined;
} = {}): Promise<Handlers> {
  if (!Number.isInteger(pods) || pods < 0 || pods > MOST_PODS) {
    throw new RangeError(`the demo cluster takes a whole number of pods, up to ${MOST_PODS}`);
  }
  // Half a minute of changes, so that a slow list or a reconnect finds its place again.
  const engine = await startEngine({ history: Math.max(2000, Math.round(pods * 0.6)) });
  const world = new World(engine, Math.max(400, pods / 10));
  const apps = planApps(pods);
  const nodes = new Nodes(world, pods);
  const metrics = new Metrics(world, nodes, pods);
  runControllers(engine, demoHost(world, nodes, metrics));
  addFixtures(world, apps);
  for (const app of apps) await install(world, app);

  void nodes.run();
  void nodes.failAtTimes();
  void editFixtures(world, apps);
  void runBackups(world);
  void runClaims(world);
  void keepReleasing(world, apps, Math.max(FEWEST_REPLACEMENTS_A_SECOND, pods / SECONDS_TO_REPLACE_ALL));

  const answer = withLogs(engine, openLog);
  return serve({
    request: (request) => metrics.prepare(request).then(() => answer(request)),
    close() {
      world.stop();
      engine.close();
    },
  });
}
