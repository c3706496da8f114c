import { connect } from "./node_modules/kubetide/dist/index.js";

connect()
  .watch("pods", { namespace: "default" })
  .on("added", (event) => postMessage(event.object.metadata.name));
