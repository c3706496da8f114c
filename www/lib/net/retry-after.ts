/** The wait that a reply asks for, as seconds or as a date. 0 if it asks for none. */
export function retryAfterMs(headers: Headers): number {
  const value = headers.get("retry-after") ?? "";
  const delay = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return delay > 0 ? Math.ceil(delay) : 0;
}
