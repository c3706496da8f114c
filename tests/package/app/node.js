import { readFileSync } from "node:fs";
import { connect, KubetideError } from "kubetide";
import "kubetide/element";
import * as slim from "kubetide/slim";
import { createTestServer } from "kubetide/testing";

if (KubetideError !== slim.KubetideError) throw new Error("the entries hold two copies of the library");

const server = await createTestServer();
server.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings", namespace: "default" } });
const wasm = readFileSync(new URL(import.meta.resolve("kubetide/kubetide.wasm")));
const maps = slim.connect({ wasm, url: "http://test", fetch: server.fetch }).watch("configmaps");
await maps.ready;
console.log(maps.get("settings", "default").kind);
maps.stop();
server.close();

const pods = connect({ url: process.argv[2] }).watch("pods", { namespace: "default", initial: false });
pods.on("added", (event) => {
  console.log(event.object.metadata.name);
  pods.stop();
});
await pods.ready;
console.log("ready");
