// A real nginx on loopback, configured by the block in docs/deployment.md. Only its addresses and paths change.
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findNginx } from "../../scripts/tools/nginx.js";
import { readPage } from "../docs/pages.js";
import { freePort, removeFolder, root, startProcess, temporaryFolder } from "./processes.js";

/**
 * Serves `plane`'s API under /k8s, and the checkout under /static/, with the plane's own certificate. Resolves
 * with `{ url, stop() }`.
 * - `http2: false` leaves only HTTP/1.1.
 * - `user` makes nginx add that user's token to each request.
 * - `apiPort` is where it finds the API server, such as a link's port.
 * - `changes` are more `[text, replacement]` pairs for the block.
 */
export async function startNginx(plane, { http2 = true, user, apiPort = plane.port, changes = [] } = {}) {
  const [folder, port] = [temporaryFolder(), await freePort()];
  const { certFile, keyFile } = plane.certificate;
  const credentials = user ? `proxy_set_header Authorization "Bearer ${plane.users[user].token}";` : "";
  let block = readPage("docs/deployment.md").blocks.find(({ language }) => language === "nginx").code;
  for (const [text, replacement] of [
    ["listen 443", `listen 127.0.0.1:${port}`],
    ["http2 on", `http2 ${http2 ? "on" : "off"}`],
    ["/etc/tls/tls.crt", certFile],
    ["/etc/tls/tls.key", keyFile],
    ["/srv/site", folder],
    ["/var/run/secrets/kubernetes.io/serviceaccount/ca.crt", certFile],
    ["location /k8s/ {", `location /k8s/ { ${credentials}`],
    // The name stays, so that the certificate is checked against it. `wholeConfig` gives it an address.
    ["proxy_pass https://kubernetes.default.svc/", "$&"],
    ...changes,
  ]) {
    if (!block.includes(text))
      throw new Error(`The nginx block of docs/deployment.md no longer has "${text}".`);
    block = block.replace(text, replacement);
  }
  symlinkSync(root, join(folder, "static"));
  writeFileSync(join(folder, "nginx.conf"), wholeConfig(block, apiPort));

  const nginx = startProcess(await findNginx(), ["-p", folder, "-c", "nginx.conf", "-e", "stderr"]);
  // It names its event method once it has bound the port.
  await nginx.until(() => nginx.output().includes("event method"));
  return {
    url: `https://127.0.0.1:${port}`,
    async stop() {
      await nginx.kill();
      removeFolder(folder);
    },
  };
}

/** Like many sites, this one compresses JSON, which the block must undo for the API. */
function wholeConfig(block, apiPort) {
  const temporaryPaths = ["client_body", "proxy", "fastcgi", "scgi", "uwsgi"].map(
    (use) => `${use}_temp_path ${use};`,
  );
  return `
    daemon off;
    master_process off;
    # Run by root, nginx looks for the group "nobody" unless it is given a user. Others get only a warning.
    user root;
    pid nginx.pid;
    error_log stderr notice;
    events { worker_connections 1024; }
    http {
      access_log off;
      ${temporaryPaths.join("\n")}
      types { text/html html; text/javascript js; application/wasm wasm; }
      gzip on;
      gzip_types application/json;
      upstream kubernetes.default.svc { server 127.0.0.1:${apiPort}; }
      ${block}
    }`;
}
