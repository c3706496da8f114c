import type { Head } from "../../../build/core/kubetide.js";
import type { BodyReader } from "./body.js";

/** An answer in plain values, whatever a caller's `fetch` returned. */
export interface Reply extends Head {
  reader: Pick<BodyReader, "read">;
}

/** What a reply's status and headers say, in plain values. */
export function readHead(response: Response): Head {
  const status = Number(response.status) || 0;
  const html = /html/i.test(response.headers.get("content-type") ?? "");
  return {
    status,
    html,
    redirect:
      response.type === "opaqueredirect" ||
      (status >= 300 && status < 400) ||
      (html && !!response.redirected),
    audited: !!response.headers.get("audit-id"),
    compressed: /gzip/i.test(response.headers.get("content-encoding") ?? ""),
    retryAfterMs: retryAfterMs(response.headers),
  };
}

/** The wait that a reply asks for, as seconds or as a date. 0 if it asks for none. */
function retryAfterMs(headers: Headers): number {
  const value = headers.get("retry-after") ?? "";
  const delay = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return delay > 0 ? Math.ceil(delay) : 0;
}
