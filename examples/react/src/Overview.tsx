import { useWatches } from "kubetide/react";
import { trouble } from "./List";
import type { Session } from "./session";

const KINDS = [
  { apiVersion: "apps/v1", kind: "Deployment" },
  { apiVersion: "v1", kind: "Pod" },
  { apiVersion: "v1", kind: "Service" },
];

/** One watch for each kind in each cluster. The set changes as the user signs in and out. */
export function Overview({ sessions, namespace }: { sessions: readonly Session[]; namespace: string }) {
  const options = { namespace, select: [] };
  const requests = sessions.flatMap(({ name, cluster }) =>
    KINDS.map((resource) => [`${name}/${resource.kind}`, { cluster, resource, options }] as const),
  );
  const watches = useWatches(Object.fromEntries(requests));

  function count(key: string) {
    const watch = watches[key];
    return watch && (watch.status.state === "live" ? watch.entries.length : trouble(watch.status));
  }

  if (sessions.length === 0) return <h1>Sign in to a cluster</h1>;
  return (
    <>
      <h1>Overview of {namespace}</h1>
      <table>
        <thead>
          <tr>
            <th>Cluster</th>
            {KINDS.map(({ kind }) => (
              <th key={kind}>{kind}s</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sessions.map(({ name }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {KINDS.map(({ kind }) => (
                <td key={kind}>{count(`${name}/${kind}`)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
