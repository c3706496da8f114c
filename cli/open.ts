import { spawn } from "node:child_process";

/** Opens the user's browser, if there is one. The URL has been printed, so a failure needs no message. */
export function openBrowser(url: string): void {
  const [command, ...args] = opener();
  spawn(command, [...args, url], { detached: true, stdio: "ignore" })
    .on("error", () => {})
    .unref();
}

function opener(): [string, ...string[]] {
  if (process.env.BROWSER) return [process.env.BROWSER];
  // Not `start`, which would put the URL through a shell.
  if (process.platform === "win32") return ["rundll32", "url.dll,FileProtocolHandler"];
  return [process.platform === "darwin" ? "open" : "xdg-open"];
}
