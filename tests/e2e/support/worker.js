// A Worker has no import map, so it names the built file.
import { connect } from "../../../dist/index.js";

connect()
  .watch("pods", { namespace: location.search.slice(1) })
  .on("batch", (events) => postMessage(events.map(({ type, object }) => ({ type, object }))));
