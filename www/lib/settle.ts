import { loadSettled } from "./source/instance.js";
import { FrameTask, nextTask, workSettled } from "./tasks.js";
import { activeFeeds } from "./watch/feeds.js";

/**
 * For `kubetide/testing`: lets every watch deliver what it has been sent, using no timer. With
 * `retry`, the watches that use `fetch` skip their backoff first.
 */
export async function settleClients(fetch: unknown, { retry }: { retry: boolean }): Promise<void> {
  await loadSettled();
  for (const feeds of activeFeeds) if (retry && feeds.settings.fetch === fetch) feeds.sendAll("wake");
  await nextTask();
  await workSettled();
  FrameTask.runAll();
}
