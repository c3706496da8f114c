// A Worker has no import map, so it names the built files.
import { connect } from "../../dist/slim.js";

const cluster = connect({ wasm: new URL("../../dist/kubetide.wasm", import.meta.url) });
const watch = cluster.watch("pods", { namespace: location.search.slice(1) });
watch.on("batch", () => postMessage(watch.entries().map(({ name }) => name)));
