// The demo's logs. A line is worked out from its number when it is read, so no log is stored.
import { createHash } from "node:crypto";
import type { Run } from "../testing/logs/run.js";
import { type LogFile, logTime } from "../testing/logs/stream.js";
import { crashOf } from "./plan.js";

/** Older lines count as rotated away. */
const KEPT_LINES = 2000;
const SCRIPT_STEP_MS = 90;
const REQUEST_STEP_MS = 1200;

const REQUESTS = [
  "GET /v1/items",
  "GET /v1/items/search",
  "POST /v1/orders",
  "GET /v1/account",
  "GET /ready",
];
const MIGRATION = [
  "INFO  connected to the database",
  "INFO  the schema is at version 42",
  "INFO  nothing to migrate",
];
const LOST_DATABASE = "FATAL lost the connection to the database: connection reset by peer";

export function openLog(run: Run): LogFile {
  const { pod, container, exit } = run;
  const image = pod.spec?.containers?.find(({ name }) => name === container)?.image;
  const startedAt = Date.parse(run.startedAt ?? "") || 0;
  const greeting = [
    `INFO  starting ${String(image).split("/").at(-1)}`,
    "INFO  reading settings from the environment",
  ];
  const crash = crashOf(image);
  if (exit?.exitCode === 0) return scripted(startedAt, MIGRATION);
  if (crash) return scripted(startedAt, [...greeting, ...crash.lines]);

  const opening = scripted(startedAt, [...greeting, "INFO  listening on :8080"]);
  const seed = `${pod.metadata.uid} ${container} ${run.number}`;
  // Each request falls somewhere in a step of its own, and is written when that step is over.
  const stepOf = (index: number): number => startedAt + (index - opening.end() + 1) * REQUEST_STEP_MS;
  const finishedAt = Date.parse(exit?.finishedAt ?? "");
  const requests = (): number =>
    Math.max(0, Math.floor(((finishedAt || Date.now()) - startedAt) / REQUEST_STEP_MS) - 1);
  const end = (): number => opening.end() + requests() + (finishedAt ? 1 : 0);
  return {
    first: Math.max(0, end() - KEPT_LINES),
    end,
    line(index) {
      if (index < opening.end()) return opening.line(index);
      if (finishedAt && index === end() - 1) return { time: logTime(finishedAt), text: LOST_DATABASE };
      const time = logTime(stepOf(index) + Math.floor(chance(seed, index) * REQUEST_STEP_MS));
      return { time, text: requestLine(chance(`${seed} path`, index), chance(`${seed} time`, index)) };
    },
    onGrowth(wake) {
      const timer = setTimeout(wake, REQUEST_STEP_MS / 2);
      return () => clearTimeout(timer);
    },
  };
}

/** A log that has all its lines from the start. */
function scripted(startedAt: number, texts: readonly string[]): LogFile {
  return {
    first: 0,
    end: () => texts.length,
    line: (index) => ({ time: logTime(startedAt + index * SCRIPT_STEP_MS), text: texts[index] ?? "" }),
    onGrowth: () => () => {},
  };
}

function requestLine(which: number, slowness: number): string {
  const request = REQUESTS[Math.floor(which * REQUESTS.length)];
  if (slowness > 0.97) return `WARN  ${request} 200 in ${Math.round(slowness * 900)} ms: slow query`;
  return `INFO  ${request} 200 in ${2 + Math.round(slowness ** 3 * 120)} ms`;
}

/** A number from 0 up to 1 that looks random, and is the same for the same arguments. */
function chance(seed: string, index: number): number {
  return createHash("sha1").update(`${seed} ${index}`).digest().readUInt32BE() / 2 ** 32;
}
