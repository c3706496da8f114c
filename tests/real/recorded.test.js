// What a real kubelet wrote and answered, played to the library with no node. To record it again:
//     KUBETIDE_RECORD=1 npm test -- tests/real/node.slow.test.js
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { health, podStatus } from "kubetide/kube";
import { startControlPlane } from "../support/control-plane.js";
import { loadObjects, loadRequests, replayRequests } from "../support/node/recordings.js";
import { followScenario, nodeScenarios, outcomeOf, podScenarios } from "./log-scenarios.js";

const objects = loadObjects();

test("podStatus gives each pod the STATUS that kubectl prints", async (t) => {
  const plane = await startControlPlane();
  t.after(() => plane.stop());
  const pods = Object.entries(objects).filter(([, { kind }]) => kind === "Pod");
  for (const [name, { metadata, spec, status }] of pods) {
    const path = "/api/v1/namespaces/default/pods";
    await plane.request("POST", path, { metadata: { name }, spec });
    await plane.request("PATCH", `${path}/${name}/status`, { status });
    if (metadata.deletionTimestamp) await plane.request("DELETE", `${path}/${name}`);
  }
  const rows = (await plane.kubectl(["get", "pods", "--no-headers"])).trim().split("\n");
  const printed = Object.fromEntries(
    rows.map((row) => row.split(/ +/)).map(([name, , status]) => [name, status]),
  );
  assert.deepEqual(Object.fromEntries(pods.map(([name, pod]) => [name, podStatus(pod)])), printed);
  assert.ok(new Set(Object.values(printed)).size >= 12, "the recordings show many states");
});

test("health names the cause that the kubelet or a controller gave", () => {
  const verdicts = {
    "deployment-stuck": ["failing", /ProgressDeadlineExceeded/],
    "job-failed": ["failing", /BackoffLimitExceeded/],
    "node-disk-pressure": ["failing", /DiskPressure/],
    "node-lost": ["failing", /Kubelet stopped posting/],
    "node-ready": ["ok", /ready/],
    "pod-configmap-env": ["failing", /configmap ".+" not found/],
    "pod-evicted-pressure": ["failing", /Evicted.*low on resource/],
    "pod-image-backoff": ["failing", /ImagePullBackOff/],
    "pod-image-err": ["failing", /ErrImagePull/],
    "pod-image-invalid": ["failing", /InvalidImageName/],
    "pod-image-never": ["failing", /ErrImageNeverPull/],
    "pod-init-error": ["failing", /setup exited with code 1/],
    "pod-job-failed": ["failing", /code 3.*cannot reach db/],
    "pod-no-command": ["failing", /RunContainerError/],
    "pod-oom-backoff": ["failing", /OOMKilled/],
    "pod-oom-killed": ["failing", /OOMKilled/],
    "pod-ready": ["ok", /ready/],
    "pod-secret-env": ["failing", /secret ".+" not found/],
    "pod-sidecar-done": ["done", /completion/],
    "pod-unready": ["waiting", /not ready/],
  };
  for (const [name, [state, reason]] of Object.entries(verdicts)) {
    const verdict = health(objects[name]);
    assert.equal(verdict.state, state, name);
    assert.match(verdict.reason, reason, name);
  }
});

describe("followLog", () => {
  const STEP_MS = 50;
  for (const [name, scenario] of Object.entries({ ...podScenarios, ...nodeScenarios })) {
    test(scenario.title, async (t) => {
      t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
      const exchanges = loadRequests(`log-${name}`);
      const { fetch, unrecorded } = replayRequests(exchanges);
      const seen = followScenario(name, scenario, { fetch });
      t.after(() => seen.cluster.close());
      const lastRequestAt = exchanges.at(-1).at;
      const expected = outcomeOf(scenario);
      const isDone = () => Date.now() > lastRequestAt && isDeepStrictEqual(seen.outcome(), expected);
      // Retries wait for a random time, so the replay can be later than the recording.
      while (!isDone() && Date.now() < lastRequestAt + 60_000) {
        await setImmediate();
        t.mock.timers.tick(STEP_MS);
      }
      assert.deepEqual(unrecorded, [], "followLog asks in a new way, so record the node again");
      assert.deepEqual(seen.outcome(), expected);
    });
  }
});
