import { groupBy } from "kubetide/query";
import { launchBrowser } from "../../support/browser.js";
import { serverFor } from "../../testing/setup.js";
import { startSite } from "../../ui/site.js";

/** A cause that gives the message of what `work(cluster)` throws or rejects with. */
const thrownBy = (work) => async (t) => {
  const cluster = (await serverFor(t)).connect();
  try {
    await work(cluster);
    return "nothing was thrown";
  } catch (error) {
    return error.message;
  }
};

export const call = {
  "an option is misspelt": thrownBy((cluster) => cluster.watch("pods", { namspace: "a" })),
  "the namespace is empty": thrownBy((cluster) => cluster.watch("pods", { namespace: "" })),
  "a path has an index": thrownBy((cluster) =>
    cluster.watch("pods", { select: ["spec.containers[0].image"] }),
  ),
  "a query reads what its watch drops": thrownBy((cluster) =>
    groupBy(cluster.watch("pods", { select: ["status"] }), "spec.nodeName"),
  ),
  async "four endless requests are open in a browser"(t) {
    const browser = await launchBrowser();
    const page = await (await startSite(t, browser)).open("/widget.html");
    t.after(() => browser.close());
    return page.evaluate(async () => {
      const cluster = (await import("/dist/index.js")).connect();
      const requests = ["pods", "nodes", "services", "secrets"].map((kind) =>
        cluster.fetch(`/api/v1/${kind}?watch=1`),
      );
      return Promise.all(requests).then(
        () => "all were sent",
        (error) => error.message,
      );
    });
  },
  "a watch is stopped while it is awaited": thrownBy((cluster) => {
    const watch = cluster.watch("pods");
    const { ready } = watch;
    watch.stop();
    return ready;
  }),
};
