// What the library needs of its host. Browsers and Node have all of it; jsdom and some older engines do not.

/** What every watch, log and request needs. `fetch` is apart, since a caller may bring its own. */
const BASICS = [
  "TextDecoder",
  "TextEncoder",
  "MessageChannel",
  "ReadableStream",
  "Response",
  "AbortSignal.prototype.throwIfAborted",
];

/** What `cluster.fetch` needs besides, and so a log. */
export const FOR_REQUESTS = ["TransformStream", "AbortSignal.any", "AbortSignal.timeout"];

/** Throws unless each name, such as "AbortSignal.any", is a global function or class. */
export function requireGlobals(names: readonly string[]): void {
  const find = (name: string): unknown =>
    name.split(".").reduce<unknown>((owner, key) => Object(owner)[key], globalThis);
  const missing = names.filter((name) => typeof find(name) !== "function");
  if (missing.length === 0) return;
  throw new TypeError(
    `kubetide: this environment has no ${missing.join(", ")}. In Jest, set \`testEnvironment: "kubetide/jest"\`. Elsewhere, update the engine or add a polyfill.`,
  );
}

/** Call it before work starts. Later, a missing global would look like a broken network, or like nothing at all. */
export function requireHost(settings: { fetch: unknown }, more: readonly string[] = []): void {
  requireGlobals([...BASICS, ...(settings.fetch ? [] : ["fetch"]), ...more]);
}
