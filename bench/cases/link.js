import { startControlPlane } from "../../tests/support/control-plane.js";
import { Fleet } from "../data/fleet.js";
import { expectation } from "../data/scenarios.js";
import { grows, memory, time } from "../report.js";

const LINKS = {
  "50 Mbit/s, 40 ms": { bitsPerSecond: 50e6, roundTripMs: 40 },
  "8 Mbit/s, 80 ms": { bitsPerSecond: 8e6, roundTripMs: 80 },
  "no limit": {},
};
const TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io";
/** For each form: kubetide's options, and the same request by hand. */
const FORMS = {
  objects: { options: {}, accept: "application/json", query: "" },
  metadata: {
    options: { as: "metadata" },
    accept: "application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io",
    query: "",
  },
  table: { options: { as: "table" }, accept: TABLE, query: "&includeObject=Object" },
  "cells and metadata": {
    options: { as: "table", select: ["metadata.creationTimestamp"] },
    accept: TABLE,
    query: "&includeObject=Metadata",
  },
};
const WRITERS = 8;

/** Writes the fleet as a controller and a kubelet would, and gives the pods as the server holds them. */
export async function populate(plane, fleet, onlyNamespace) {
  for (const name of new Set(fleet.pods.map((pod) => onlyNamespace ?? pod.namespace))) {
    await plane.request("POST", "/api/v1/namespaces", { metadata: { name } });
  }
  const stored = [];
  const queue = fleet.pods.values();
  const write = async () => {
    for (const pod of queue) {
      const { metadata, spec, status } = JSON.parse(fleet.print(pod));
      const { name, generateName, labels, annotations, ownerReferences } = metadata;
      const path = `/api/v1/namespaces/${onlyNamespace ?? pod.namespace}/pods`;
      const body = { metadata: { name, generateName, labels, annotations, ownerReferences }, spec };
      await plane.request("POST", `${path}?fieldManager=kube-controller-manager`, body);
      const object = await plane.request("PATCH", `${path}/${name}/status?fieldManager=kubelet`, { status });
      stored.push({ ...object.metadata, json: JSON.stringify(object) });
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, write));
  return stored;
}

function rowsOf(work, readyGoal, { ours, peer, floor }) {
  const row = (what, show, key, goal, theirs = key) => ({
    work: `${work}: ${what}`,
    kubetide: show(ours[key]),
    peer: `fetch: ${show(peer[theirs])}`,
    floor: show(floor[key]),
    ...grows(goal, peer[theirs], ours[key]),
  });
  return [
    row("to `ready`", time, "ms", readyGoal),
    row("to the first rows", time, "firstRow", 0.2, "ms"),
    row("bytes on the link", memory, "wire", 1.1),
    row("the server's CPU", time, "cpu", 1.1),
  ];
}

/** A real kube-apiserver, with a slow link between it and kubectl proxy. */
export async function link({ pods, race, inPage, pageFolder }) {
  const size = pods / 5;
  const plane = await startControlPlane();
  try {
    console.error(`  writing ${size} pods`);
    const stored = await populate(plane, new Fleet(size, "mixed"));
    const proxy = await plane.startDistantProxy();
    const measure = async (request) => {
      // The proxy has its connection to the server, as it would after a page's first request.
      await (await fetch(`${proxy.url}/version`)).text();
      const [bytes, cpu] = [proxy.link.bytes, plane.cpuMs()];
      const result = await inPage(request, proxy.staticUrl + pageFolder);
      return { ...result, wire: proxy.link.bytes - bytes, cpu: plane.cpuMs() - cpu };
    };
    const rows = [];
    for (const [linkName, speed] of Object.entries(LINKS)) {
      proxy.link.limit(speed);
      for (const [formName, form] of Object.entries(FORMS)) {
        const work = `${size.toLocaleString("en")} pods as ${formName}, ${linkName}`;
        console.error(`  ${work}`);
        const scenario = expectation(stored, formName === "objects" ? (pod) => pod.json : undefined);
        const entrant = (who) => ({ trial: "link", who, ...form });
        const entrants = { ours: entrant("kubetide"), peer: entrant("fetch"), floor: entrant("floor") };
        const readyGoal = formName === "objects" && speed.bitsPerSecond === 50e6 ? 0.8 : 1;
        rows.push(...rowsOf(work, readyGoal, await race(scenario, entrants, measure)));
      }
    }
    return rows;
  } finally {
    await plane.stop();
  }
}
