import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { useState, useSyncExternalStore } from "react";
import { Account } from "./Account";
import { Deployments } from "./Deployments";
import { Overview } from "./Overview";
import { Pods } from "./Pods";
import { type Connect, openSession, type Session } from "./session";
import { askForUser } from "./user";

const PAGES = new Map([
  ["deployments", Deployments],
  ["pods", Pods],
]);

function onHashChange(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export function App({ names, connect }: { names: readonly string[]; connect: Connect }) {
  const [queries] = useState(() => new QueryClient());
  const [sessions, setSessions] = useState<readonly Session[]>([]);
  const [namespace, setNamespace] = useState("default");
  const route = useSyncExternalStore(onHashChange, () => location.hash || "#/");
  const sessionOf = (name: string) => sessions.find((session) => session.name === name);

  async function signIn(name: string, token: string): Promise<void> {
    const session = sessionOf(name);
    if (session) session.renew(token);
    else {
      const opened = openSession(connect, name, token, await askForUser(name, token));
      setSessions((others) => [...others.filter((other) => other.name !== name), opened]);
    }
    void queries.resetQueries({ queryKey: [name] });
  }

  function signOut(session: Session): void {
    void session.cluster.forget();
    session.cluster.close();
    queries.removeQueries({ queryKey: [session.name] });
    setSessions(sessions.filter((other) => other !== session));
  }

  function page() {
    if (route === "#/") return <Overview sessions={sessions} namespace={namespace} />;
    const [, name = "", kind = ""] = route.split("/");
    const [session, Page] = [sessionOf(name), PAGES.get(kind)];
    if (!Page || !names.includes(name)) return <h1>No such page</h1>;
    if (!session) return <h1>Sign in to {name}</h1>;
    return <Page key={`${name}/${namespace}`} session={session} namespace={namespace} />;
  }

  const link = (href: string, text: string) => (
    <a key={href} href={href} aria-current={href === route ? "page" : undefined}>
      {text}
    </a>
  );

  return (
    <QueryClientProvider client={queries}>
      <nav>
        {link("#/", "Overview")}
        <form
          onSubmit={(event) => {
            event.preventDefault();
            setNamespace(String(new FormData(event.currentTarget).get("namespace")).trim());
          }}
        >
          <label>
            Namespace
            <input
              name="namespace"
              defaultValue={namespace}
              required
              pattern=" *[a-z0-9]([a-z0-9\-]{0,61}[a-z0-9])? *"
            />
          </label>
          <button type="submit">Show</button>
        </form>
        {names.map((name) => (
          <section key={name} aria-label={name}>
            <h2>{name}</h2>
            {[...PAGES.keys()].map((kind) => link(`#/${name}/${kind}`, kind))}
            <Account session={sessionOf(name)} onToken={(token) => signIn(name, token)} onSignOut={signOut} />
          </section>
        ))}
      </nav>
      <main>{page()}</main>
    </QueryClientProvider>
  );
}
