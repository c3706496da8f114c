// A host that lacks a global, as jsdom does, is told so at once.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "kubetide";
import { followLog } from "kubetide/logs";

const fetch = async () => new Promise(() => {});
const url = "memory://kubetide";

/** Takes a global away while `act` starts. Expects the error that names it, and the cure. */
async function assertNamed(name, act) {
  const path = name.split(".");
  const key = path.pop();
  const owner = path.reduce((object, part) => object[part], globalThis);
  const value = owner[key];
  owner[key] = undefined;
  const outcome = (async () => act())();
  owner[key] = value;
  const message = new RegExp(`has no ${name}\\. In Jest, set \`testEnvironment: "kubetide/jest"\``);
  await assert.rejects(outcome, { name: "TypeError", message });
}

function open(t, options = { url, fetch }) {
  const cluster = connect(options);
  t.after(() => cluster.close());
  return cluster;
}

const FOR_ALL = [
  "TextDecoder",
  "TextEncoder",
  "MessageChannel",
  "ReadableStream",
  "Response",
  "AbortSignal.prototype.throwIfAborted",
];

for (const name of FOR_ALL) {
  test(`without ${name}, a watch and discovery say so`, async (t) => {
    const cluster = open(t);
    await assertNamed(name, () => cluster.watch("pods"));
    await assertNamed(name, () => cluster.resources());
  });
}

for (const name of [...FOR_ALL, "TransformStream", "AbortSignal.any", "AbortSignal.timeout"]) {
  test(`without ${name}, a request and a log say so`, async (t) => {
    const cluster = open(t);
    await assertNamed(name, () => followLog(cluster, { namespace: "default", pod: "web" }));
    await assertNamed(name, () => cluster.fetch("/version"));
  });
}

test("without fetch, a cluster that has none of its own says so", (t) =>
  assertNamed("fetch", () => open(t, {}).watch("pods")));
