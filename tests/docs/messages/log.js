import { followLog } from "kubetide/logs";
import { eventually } from "../../support/eventually.js";
import { serverFor } from "../../testing/setup.js";
import { pod } from "../../ui/objects.js";

/** A cause that follows the log of `object`, does `onceLive(server)` if given, and gives the log's error. */
const errorOf = (object, onceLive) => async (t) => {
  const server = await serverFor(t);
  server.apply(object);
  const log = followLog(server.connect(), { namespace: "default", pod: "web" });
  log.on("error", () => {});
  if (onceLive) await eventually(() => log.status.state === "live").then(() => onceLive(server));
  return eventually(() => log.status.error.message);
};

export const log = {
  "the pod has two containers": errorOf({
    ...pod("web"),
    spec: { containers: [{ name: "a" }, { name: "b" }] },
  }),
  "the image is not there yet": errorOf(pod("web", { waiting: "ImagePullBackOff" })),
  "the pod is deleted": errorOf(pod("web"), (server) => server.remove(pod("web"))),
  "the role does not cover logs": errorOf(pod("web"), (server) => server.faults.refuse(403)),
};
