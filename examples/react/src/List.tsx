import type { Entry, WatchStatus } from "kubetide";
import type { ReactNode } from "react";

/** A few words for a status that is not live. */
export function trouble({ error, reason }: WatchStatus): string {
  if (error?.code === "unauthorized") return "Needs a new token";
  if (error?.code === "forbidden") return "Not allowed";
  if (reason === "refused") return "Refused";
  if (reason === "reconnecting") return "Reconnecting";
  return reason ? "Catching up" : "Loading";
}

interface Props<T> {
  title: string;
  rows: readonly Entry<T>[];
  status: WatchStatus;
  retry: () => void;
  /** What to say when there is no row. */
  empty?: string | undefined;
  /** Controls, which go above the rows. */
  children?: ReactNode;
  columns: Record<string, (item: T) => ReactNode>;
}

/** A table that says when its rows may be old. Only a live watch can say that there are none. */
export function List<T>({
  title,
  rows,
  status,
  retry,
  empty = "There are none.",
  children,
  columns,
}: Props<T>) {
  const isLive = status.state === "live";
  return (
    <>
      <h1>{title}</h1>
      <p role="status" className={isLive ? "live" : status.reason && "trouble"}>
        {isLive ? "Live" : trouble(status)}.{!isLive && rows.length > 0 && " These rows may be out of date."}
        {status.error?.code === "forbidden" && ` ${status.error.serverMessage ?? ""}`}
        {status.error?.retrying && (
          <button type="button" onClick={retry}>
            Try now
          </button>
        )}
      </p>
      {children}
      {isLive && rows.length === 0 && <p>{empty}</p>}
      {rows.length > 0 && (
        <table>
          <thead>
            <tr>
              {["Name", ...Object.keys(columns)].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ uid, name, object }) => (
              <tr key={uid}>
                <th scope="row">{name}</th>
                {Object.entries(columns).map(([column, cell]) => (
                  <td key={column}>{cell(object)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}
