// Run by Jest with --experimental-vm-modules, where `import` is not turned into `require`.
import { connect } from "kubetide";
import { createTestServer } from "kubetide/testing";

test("a watch goes live", async () => {
  const server = await createTestServer();
  const cluster = connect({ fetch: server.fetch, transport: "fetch" });
  const pods = cluster.watch("pods");
  await server.settled();
  expect(pods.status.state).toBe("live");
  cluster.close();
  server.close();
});
