// Replies that are made outside the wasm.
import type { Reply } from "./engine.js";

const REASONS: Record<number, string> = {
  400: "BadRequest",
  401: "Unauthorized",
  403: "Forbidden",
  404: "NotFound",
  405: "MethodNotAllowed",
  410: "Expired",
  422: "Invalid",
  429: "TooManyRequests",
  500: "InternalError",
  503: "ServiceUnavailable",
  504: "Timeout",
};

/** Thrown to answer a request with an error status. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** A refusal, with the API's `Status` object as its body. */
export function statusReply(code: number, message: string, headers: Record<string, string> = {}): Reply {
  const status = {
    kind: "Status",
    apiVersion: "v1",
    status: "Failure",
    message,
    reason: REASONS[code],
    code,
  };
  const chunks = [new TextEncoder().encode(JSON.stringify(status))];
  return {
    status: code,
    headers: { "content-type": "application/json", ...headers },
    isWatch: false,
    read: async () => chunks.pop(),
    cancel: () => {},
  };
}

export function noContent(): Reply {
  return { status: 204, headers: {}, isWatch: false, read: async () => undefined, cancel: () => {} };
}
