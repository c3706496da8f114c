import { Pod } from "kubetide/kinds";
import { podStatus } from "kubetide/kube";
import { windowOf } from "kubetide/query";
import { useLive } from "kubetide/react";
import { useEffect, useState } from "react";
import { List } from "./List";
import { PodDetails } from "./PodDetails";
import type { Session } from "./session";

const PAGE_ROWS = 50;
const ORDERS = { Name: "metadata.name", Status: podStatus, Node: "spec.nodeName" };
type Order = keyof typeof ORDERS;

/** One page of any number of pods. Only those on screen are held as objects, and only their changes render. */
export function Pods({ session, namespace }: { session: Session; namespace: string }) {
  const { cluster } = session;
  const table = useLive(
    (signal) =>
      windowOf(cluster.watch(Pod, { namespace, signal }), {
        searchIn: Object.values(ORDERS),
        limit: PAGE_ROWS,
      }),
    [cluster, namespace],
  );

  const [chosen, setChosen] = useState<string>();
  const [search, setSearch] = useState("");
  const [order, setOrder] = useState<Order>("Name");
  const [wantedPage, setPage] = useState(0);
  // The last page may go when pods do.
  const lastPage = Math.max(0, Math.ceil((table?.total ?? 0) / PAGE_ROWS) - 1);
  const page = Math.min(wantedPage, lastPage);
  const offset = page * PAGE_ROWS;
  const set = table?.set;
  useEffect(() => set?.({ search, sort: ORDERS[order], offset }), [set, search, order, offset]);
  if (!table) return null;

  const openButton = ({ metadata: { name } }: Pod) => (
    <button type="button" aria-label={`Open ${name}`} onClick={() => setChosen(name)}>
      Open
    </button>
  );

  return (
    <List
      title={`Pods in ${session.name}, ${namespace}`}
      rows={table.rows}
      status={table.status}
      retry={() => cluster.retry()}
      empty={search.trim() ? "None matches the search." : undefined}
      columns={{
        Status: podStatus,
        Node: (pod) => pod.spec?.nodeName ?? "unscheduled",
        Details: openButton,
      }}
    >
      <search>
        <label>
          Search
          <input
            type="search"
            value={search}
            onChange={(event) => {
              setSearch(event.target.value);
              setPage(0);
            }}
          />
        </label>
        <label>
          Sort by
          <select value={order} onChange={(event) => setOrder(event.target.value as Order)}>
            {Object.keys(ORDERS).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        {lastPage > 0 && (
          <div>
            <button type="button" disabled={page === 0} onClick={() => setPage(page - 1)}>
              Previous
            </button>
            <button type="button" disabled={page === lastPage} onClick={() => setPage(page + 1)}>
              Next
            </button>{" "}
            {offset + 1}–{offset + table.rows.length} of {table.total}
          </div>
        )}
      </search>
      {chosen && <PodDetails session={session} namespace={namespace} name={chosen} />}
    </List>
  );
}
