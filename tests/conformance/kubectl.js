import assert from "node:assert/strict";
import { devNull } from "node:os";
import { it } from "node:test";
import { kubeTool } from "../../scripts/tools/kube.js";
import { startProcess, temporaryFolder } from "../support/processes.js";

export function kubectlCases(api, addPod) {
  /** kubectl in a new namespace: `start` gives the process, and `kubectl` its output once it has succeeded. */
  async function session() {
    const namespace = await api.namespace();
    const flags = ["--kubeconfig", devNull, "--cache-dir", temporaryFolder(), "-s", api.url, "-n", namespace];
    const program = await kubeTool("kubectl");
    const start = (command) => startProcess(program, [...flags, ...command.split(" ")]);
    const kubectl = async (command) => {
      const running = start(command);
      assert.equal((await running.ended()).code, 0, running.output());
      return running.output();
    };
    return { namespace, start, kubectl };
  }

  it("scales, and reads a log", async () => {
    const { namespace, kubectl } = await session();
    const path = `/apis/apps/v1/namespaces/${namespace}/deployments`;
    const labels = { app: "web" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "app", image: "app:1" }] } };
    await api.ok("POST", path, {
      metadata: { name: "web" },
      spec: { selector: { matchLabels: labels }, template },
    });
    await kubectl("scale deploy/web --current-replicas=1 --replicas=2");
    await kubectl("scale deploy/web --replicas=3");
    assert.equal((await api.get(`${path}/web`)).spec.replicas, 3);

    (await addPod({ namespace, name: "web" })).app.write("one", "two");
    assert.equal(await kubectl("logs web --tail=1"), "two\n");
  });

  it("gets, watches and deletes", async () => {
    const { namespace, start, kubectl } = await session();
    const path = `/api/v1/namespaces/${namespace}/pods`;
    const spec = { containers: [{ name: "app", image: "app:1" }] };
    for (const name of ["web", "db"])
      await api.ok("POST", path, { metadata: { name, labels: { name } }, spec });

    const table = /^NAME +READY +STATUS +RESTARTS +AGE\ndb +0\/1 +Pending +0 +\d+s\nweb +0\/1 +Pending/;
    assert.match(await kubectl("get po --chunk-size=1"), table);

    const watching = start("get pods -w --output-watch-events -l name=web");
    await watching.until(() => assert.match(watching.output(), /ADDED +web +0\/1 +Pending/));
    await api.ok("PATCH", `${path}/web/status`, { status: { phase: "Running" } });
    await watching.until(() => assert.match(watching.output(), /MODIFIED +web +0\/1 +Running/));
    assert.match(await kubectl("delete pod web"), /^pod "web" deleted/);
    await watching.until(() => assert.match(watching.output(), /DELETED +web/));
    await watching.kill();

    assert.equal(await kubectl("get pods -o name"), "pod/db\n");
  });
}
