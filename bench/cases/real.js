import { spawn } from "node:child_process";
import { once } from "node:events";
import { startControlPlane } from "../../tests/support/control-plane.js";
import { Fleet } from "../data/fleet.js";
import { expectation } from "../data/scenarios.js";
import { median, time } from "../report.js";

const WRITERS = 8;

/** Writes the fleet as a controller and a kubelet would, and gives the pods as the server holds them. */
async function populate(plane, fleet) {
  for (const name of new Set(fleet.pods.map((pod) => pod.namespace))) {
    await plane.request("POST", "/api/v1/namespaces", { metadata: { name } });
  }
  const stored = [];
  const queue = fleet.pods.values();
  const write = async () => {
    for (const pod of queue) {
      const { metadata, spec, status } = JSON.parse(fleet.print(pod));
      const { name, generateName, labels, annotations, ownerReferences } = metadata;
      const path = `/api/v1/namespaces/${pod.namespace}/pods`;
      const body = { metadata: { name, generateName, labels, annotations, ownerReferences }, spec };
      await plane.request("POST", `${path}?fieldManager=kube-controller-manager`, body);
      const object = await plane.request("PATCH", `${path}/${name}/status?fieldManager=kubelet`, { status });
      stored.push({ ...object.metadata, json: JSON.stringify(object) });
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, write));
  return stored;
}

async function kubectlGet(plane, size) {
  const began = performance.now();
  const args = [
    "--kubeconfig",
    plane.users.admin.kubeconfig,
    "--cache-dir=",
    "get",
    "pods",
    "-A",
    "--no-headers",
  ];
  const child = spawn(plane.kubectlPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  let firstRow;
  let rows = 0;
  child.stdout.setEncoding("utf8").on("data", (text) => {
    firstRow ??= performance.now() - began;
    rows += text.split("\n").length - 1;
  });
  await once(child, "close");
  if (rows !== size) throw new Error(`kubectl printed ${rows} rows, not ${size}`);
  return { firstRow, ms: performance.now() - began };
}

export async function real({ pods, race, inPage, pageFolder }) {
  const size = pods / 5;
  const plane = await startControlPlane();
  try {
    console.error(`  writing ${size} pods`);
    const scenario = expectation(await populate(plane, new Fleet(size)), (pod) => pod.json);
    const page = plane.proxy.staticUrl + pageFolder;
    const { ours, plain, kubectl } = await race(
      scenario,
      {
        ours: { trial: "real", who: "kubetide" },
        plain: { trial: "real", who: "plain" },
        kubectl: { who: "kubectl", unchecked: true },
      },
      (request) => (request.who === "kubectl" ? kubectlGet(plane, size) : inPage(request, page)),
    );
    return Object.entries({ firstRow: "to the first row", ms: "to `ready`" }).map(([key, what]) => ({
      work: `a real kube-apiserver, ${size.toLocaleString("en")} pods: ${what}`,
      kubetide: time(ours[key]),
      peer: `plain: ${time(plain[key])}; \`kubectl get\`: ${time(kubectl[key])}`,
      result: `${(median(plain[key]) / median(ours[key])).toFixed(2)}× as fast as plain`,
    }));
  } finally {
    await plane.stop();
  }
}
