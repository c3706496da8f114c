import { connect } from "kubetide";

connect()
  .watch("pods", { namespace: "default" })
  .on("added", (event) => postMessage(event.object.metadata.name));
