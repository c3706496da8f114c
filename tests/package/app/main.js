import { connect } from "kubetide";
import "kubetide/element";
import { output } from "./show.js";

const show = output("library");
connect()
  .watch("pods", { namespace: "default" })
  .on("added", (event) => show(event.object.metadata.name));

document.body.insertAdjacentHTML(
  "beforeend",
  '<kubetide-table resource="pods" namespace="default"></kubetide-table>',
);

const showFromWorker = output("worker");
const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
worker.addEventListener("message", (event) => showFromWorker(event.data));
