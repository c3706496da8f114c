// Reads the logs of the pods with the label app=busy until each has said "end", and counts their lines.
import { connect } from "kubetide";
import { followLog } from "kubetide/logs";
import { longestTask } from "./probes.js";

const READERS = {
  /** With a subscriber, as a page has. */
  async kubetide({ url }, take) {
    const log = followLog(connect({ url }), { namespace: "default", labelSelector: "app=busy" });
    log.subscribe(() => {});
    log.on("lines", (lines) => {
      for (const { text, gap } of lines) take(gap ? "a gap" : text);
    });
    await log.ready;
  },

  /** One follow for each pod, split into lines, with no care for breaks. */
  async plain({ url, names }, take) {
    async function split(body) {
      let rest = "";
      for await (const text of body.pipeThrough(new TextDecoderStream())) {
        const lines = (rest + text).split("\n");
        rest = lines.pop();
        for (const line of lines) take(line.slice(line.indexOf(" ") + 1));
      }
    }
    for (const name of names) {
      const { body } = await fetch(
        `${url}/api/v1/namespaces/default/pods/${name}/log?follow=true&timestamps=true`,
      );
      split(body);
    }
  },
};

/** Calls the page's `startWriting` once every log is being read. */
export async function readLogs({ who, ...request }) {
  const { promise, resolve, reject } = Promise.withResolvers();
  let [lines, ends] = [0, 0];
  const take = (text) => {
    if (text === "a gap") reject(new Error("a gap"));
    else if (text !== "end") lines++;
    else if (++ends === request.names.length) resolve();
  };
  await READERS[who](request, take);
  const longest = await longestTask(() => Promise.all([globalThis.startWriting(), promise]));
  return { lines, longest };
}
