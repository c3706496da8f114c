import { afterEach, beforeEach, expect, test } from "@jest/globals";
import { act, fireEvent, render, screen, within } from "@testing-library/react";
import { createTestServer, type TestServer } from "kubetide/testing";
import { App } from "./App";

let server: TestServer;
let acceptedToken: string;

beforeEach(async () => {
  server = await createTestServer({ controllers: true });
  acceptedToken = "first";
});
afterEach(() => act(() => server.close()));

/** The in-memory server has no authentication. */
async function fetchWithToken(url: string, init: RequestInit): Promise<Response> {
  const isAccepted = new Headers(init.headers).get("Authorization") === `Bearer ${acceptedToken}`;
  return isAccepted ? server.fetch(url, init) : new Response(null, { status: 401 });
}

/** Lets the cluster and React finish what `change` starts. */
const settle = (change: () => unknown = () => {}) =>
  act(async () => {
    change();
    await server.settled();
  });

async function signIn(token: string): Promise<void> {
  const account = within(screen.getByRole("region", { name: "east" }));
  fireEvent.change(account.getByLabelText("Token"), { target: { value: token } });
  fireEvent.click(account.getByText("Sign in"));
  // Once for the sign-in, and once for the watches that it starts.
  await settle();
  await settle();
}

async function open(route: string): Promise<void> {
  location.hash = route;
  render(
    <App names={["east"]} connect={({ headers }) => server.connect({ headers, fetch: fetchWithToken })} />,
  );
  await signIn("first");
}

function applyDeployment(): void {
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "app", image: "web:1" }] } };
  const spec = { replicas: 2, selector: { matchLabels: labels }, template };
  server.apply({ apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "web" }, spec });
}

test("scales a Deployment", async () => {
  applyDeployment();
  await open("#/east/deployments");
  expect(screen.queryByText("2 of 2")).not.toBeNull();

  await settle(() => fireEvent.click(screen.getByLabelText("More web")));
  expect(screen.queryByText("3 of 3")).not.toBeNull();
});

test("says that there are no pods only while it is live", async () => {
  await open("#/east/pods");
  expect(screen.queryByText("There are none.")).not.toBeNull();

  await settle(() => server.faults.refuse(403));
  await screen.findByText(/Not allowed/, {}, { timeout: 20_000 });
  expect(screen.queryByText("There are none.")).toBeNull();
}, 30_000);

test("pages through pods, and searches all of them", async () => {
  const spec = { containers: [{ name: "app", image: "web:1" }] };
  for (let i = 100; i < 160; i++)
    server.apply({ apiVersion: "v1", kind: "Pod", metadata: { name: `web-${i}` }, spec });
  await open("#/east/pods");
  const names = () => screen.getAllByRole("rowheader").map((cell) => cell.textContent);
  expect(names()).toHaveLength(50);

  await settle(() => fireEvent.click(screen.getByText("Next")));
  expect(names()[0]).toBe("web-150");

  await settle(() => fireEvent.change(screen.getByLabelText("Search"), { target: { value: "WEB-107" } }));
  expect(names()).toEqual(["web-107"]);
}, 30_000);

test("asks for a new token when the old one expires, and catches up", async () => {
  await open("#/east/pods");
  acceptedToken = "second";
  await settle(() => server.faults.drop());
  applyDeployment();
  await screen.findByText(/The token has expired/, {}, { timeout: 20_000 });

  await signIn("second");
  expect(screen.getByRole("status").textContent).toBe("Live.");
  expect(screen.getAllByText("Running")).toHaveLength(2);
}, 30_000);
