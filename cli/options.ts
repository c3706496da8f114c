import { parseArgs } from "node:util";
import { MOST_PODS } from "../server/demo/plan.js";
import { CommandError } from "./error.js";

export const DEFAULT_PORT = 7373;

export const HELP = `Usage: kubetide [options]

Serves a live, read-only dashboard of a Kubernetes cluster on this machine.

  --context NAME        the kubeconfig context (default: the current one);
                        repeat it to switch among several: the last opens first
  --kubeconfig FILE     the kubeconfig (default: as for kubectl)
  -n, --namespace NAME  the namespace to show first; several with commas
  --port PORT           the port, 0 for any (default: ${DEFAULT_PORT}, or any if that is busy)
  --no-open             do not open a browser
  --demo                show a simulated cluster; needs no kubectl
  --pods COUNT          the size of the demo, up to ${MOST_PODS}
  -h, --help            print this
  -v, --version         print the version`;

const FLAGS = {
  context: { type: "string", multiple: true },
  kubeconfig: { type: "string" },
  namespace: { type: "string", short: "n" },
  port: { type: "string" },
  "no-open": { type: "boolean" },
  demo: { type: "boolean" },
  pods: { type: "string" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
} as const;

export type Options = ReturnType<typeof parseOptions>;

export function parseOptions(args: string[]) {
  const { "no-open": noOpen, port, pods, context = [], ...flags } = readFlags(args);
  for (const [name, value] of Object.entries({ context: context.at(-1), kubeconfig: flags.kubeconfig })) {
    if (value === "") throw new CommandError(`--${name} is empty. Give it a value, or leave it out.`);
    if (value && flags.demo) throw new CommandError(`--demo uses no cluster. Leave out --demo or --${name}.`);
  }
  if (pods !== undefined && !flags.demo)
    throw new CommandError("--pods is the size of the demo. Add --demo.");
  if (flags.namespace?.split(",").some((name) => !/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(name))) {
    const given = JSON.stringify(flags.namespace);
    throw new CommandError(`--namespace takes names of lower-case letters, digits and "-", not ${given}.`);
  }
  return {
    ...flags,
    contexts: context.filter(Boolean),
    open: !noOpen,
    port: wholeNumber("port", port, 0, 65_535),
    pods: wholeNumber("pods", pods, 1, MOST_PODS),
  };
}

function readFlags(args: string[]) {
  try {
    // kubectl takes `-n=NAME`, so people type it.
    return parseArgs({ args: args.map((arg) => arg.replace(/^-n=/, "--namespace=")), options: FLAGS }).values;
  } catch (error) {
    const [cause] = (error as Error).message.split(/\.\s/);
    throw new CommandError(`${cause}. See kubetide --help.`);
  }
}

function wholeNumber(flag: string, text: string | undefined, min: number, max: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new CommandError(
    `--${flag} takes a whole number from ${min} to ${max}, not ${JSON.stringify(text)}.`,
  );
}
