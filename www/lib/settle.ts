import { FrameTask, workSettled } from "./live/scheduler.js";
import { activeMembers } from "./members.js";
import { loadSettled } from "./source/instance.js";

/**
 * For `kubetide/testing`: lets every live thing deliver what it has been sent, using no timer. With
 * `retry`, those that use `fetch` skip their backoff first.
 */
export async function settleClients(fetch: unknown, { retry }: { retry: boolean }): Promise<void> {
  await loadSettled();
  for (const members of activeMembers)
    if (retry && members.settings.fetch === fetch) members.skipWaits("hint");
  await workSettled();
  FrameTask.runAll();
  // A batch gives queries and tables more work.
  await workSettled();
}
