import { connect } from "./node_modules/kubetide/dist/slim.js";
import { output } from "./show.js";

const [show, showError] = [output("library"), output("error")];
const pods = connect({ wasm: "./node_modules/kubetide/dist/kubetide.wasm" }).watch("pods", {
  namespace: "default",
});
pods.on("added", (event) => show(event.object.metadata.name));
pods.on("error", (error) => showError(error.message));
