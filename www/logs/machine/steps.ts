// All that the machine in this folder asks of the world. It does no I/O: it yields one step at a time, and is
// resumed with the answer, or with a thrown `Fault`. Its state is whole at every step, so a driver may abandon
// it there and call `run` again.
import type { Fault } from "../../lib/errors/fault.js";
import type { LogLine } from "../types.js";

/** Which of the two logs that a node keeps for a container. */
export interface LogFile {
  container: string;
  previous: boolean;
}

/** One request for a log. The object also stands for its reply. */
export interface LogQuery extends LogFile {
  follow?: boolean;
  sinceTime?: string | undefined;
  tailLines?: number | undefined;
  limitBytes?: number;
}

/** More text of a reply, or its end: by the server, or because a follow's time is up. */
export type Piece = string | { endedBy: "server" | "timer" };

export type Step =
  /** Answered with the pod. */
  | { do: "get-pod" }
  /** Answered when the pod is no longer at this version, or after a while. */
  | { do: "await-pod"; version: string }
  /** Answered with a `Piece`. The first one for a query sends the request. */
  | { do: "read"; query: LogQuery }
  | { do: "close"; query: LogQuery }
  | { do: "sleep"; ms: number }
  /** Answered when there is room for more lines, with whether that took a wait. */
  | { do: "deliver"; lines: LogLine[]; pending: LogLine | undefined }
  /** Every line written before `time` has been delivered. With `isLast`, no more will be written. */
  | { do: "report-complete"; time: number; isLast: boolean }
  | { do: "report-waiting"; fault: Fault }
  | { do: "report-started" };

export type Steps<Result = void> = Generator<Step, Result, unknown>;

export function* read(query: LogQuery): Steps<Piece> {
  return (yield { do: "read", query }) as Piece;
}

export function* getPod(): Steps<unknown> {
  return yield { do: "get-pod" };
}

export function* awaitPod(version: string): Steps {
  yield { do: "await-pod", version };
}
