import assert from "node:assert/strict";
import { it } from "node:test";

const at = (seconds) => `2024-05-01T10:00:0${seconds.toFixed(9)}Z`;
const LINES = [0.5, 1.25, 1.75, 2].map((seconds, index) => ({ time: at(seconds), text: `line ${index}` }));

/** `addPod` is that of the stand-in kubelet, or one that does the same to the in-memory server. */
export function logCases(api, addPod) {
  async function podWithLog(options) {
    const namespace = await api.namespace();
    const path = `/api/v1/namespaces/${namespace}/pods/web/log`;
    const read = async (query = "") => (await fetch(`${api.url}${path}?${query}`)).text();
    return { path, read, ...(await addPod({ namespace, name: "web", ...options })) };
  }

  it("serves a log as text, from a whole second, with a tail and a limit", async () => {
    const { app, path, read } = await podWithLog();
    app.write(...LINES);
    assert.equal((await fetch(api.url + path)).headers.get("content-type"), "text/plain");
    assert.equal(await read(), "line 0\nline 1\nline 2\nline 3\n");
    assert.equal(await read("tailLines=1&timestamps=true"), `${at(2)} line 3\n`);
    assert.equal(await read("tailLines=0"), "");
    assert.equal(await read(`sinceTime=${at(1.5)}`), "line 1\nline 2\nline 3\n");
    assert.equal(await read("sinceTime=2024-05-01T12:00:02%2B02:00"), "line 3\n");
    assert.equal(await read("sinceSeconds=60"), "");
    assert.equal(await read("limitBytes=9"), "line 0\nli");
  });

  it("follows a log until its container restarts, and then has it as the previous one", async () => {
    const { app, path, read } = await podWithLog();
    const none = await api.refused(400, "GET", `${path}?previous=true`);
    assert.equal(none.message, 'previous terminated container "app" in pod "web" not found');
    app.write("old", "before");
    const following = await fetch(`${api.url}${path}?follow=true&tailLines=1`);
    app.write("after");
    await app.restart();
    app.write("new");
    assert.equal(await following.text(), "before\nafter\n");
    assert.deepEqual(
      [await read(), await read("previous=true&follow=true")],
      ["new\n", "old\nbefore\nafter\n"],
    );
  });

  it("needs a container's name if there are several", async () => {
    const { proxy, path, read } = await podWithLog({ containers: ["app", "proxy"] });
    proxy.write("hello");
    assert.deepEqual([await read("container=app"), await read("container=proxy")], ["", "hello\n"]);
    const said = async (query) => (await api.refused(400, "GET", path + query)).message;
    assert.equal(
      await said(""),
      "a container name must be specified for pod web, choose one of: [app proxy]",
    );
    assert.equal(await said("?container=db"), "container db is not valid for pod web");
  });

  it("has no log for a pod that is absent, unscheduled or not started", async () => {
    const { path } = await podWithLog({ started: false });
    const waiting = await api.refused(400, "GET", path);
    assert.equal(waiting.message, 'container "app" in pod "web" is waiting to start: ContainerCreating');
    const pods = path.replace("/web/log", "");
    assert.equal((await api.refused(404, "GET", `${pods}/db/log`)).message, 'pods "db" not found');
    await api.ok("POST", pods, {
      metadata: { name: "db" },
      spec: { containers: [{ name: "db", image: "db" }] },
    });
    assert.equal((await fetch(`${api.url}${pods}/db/log`)).status, 204);
  });

  it("refuses bad options for a log", async () => {
    const { path } = await podWithLog();
    for (const query of ["tailLines=many", "sinceTime=yesterday"])
      await api.refused(400, "GET", `${path}?${query}`);
    for (const query of ["tailLines=-1", "limitBytes=0", `sinceSeconds=1&sinceTime=${at(0)}`]) {
      await api.refused(422, "GET", `${path}?${query}`);
    }
    await api.refused(405, "DELETE", path);
  });
}
