import { useClusterStatus } from "kubetide/react";
import type { Session } from "./session";

interface Props {
  session: Session | undefined;
  onToken(token: string): void;
  onSignOut(session: Session): void;
}

/** Asks for a token at first, and again whenever the cluster stops accepting it. */
export function Account({ session, onToken, onSignOut }: Props) {
  const { behind } = useClusterStatus(session?.cluster);
  const isRefused = behind.some(({ status }) => status.error?.code === "unauthorized");
  return (
    <>
      {isRefused && <p role="alert">The token has expired or is wrong. Enter another.</p>}
      {(!session || isRefused) && <TokenForm onToken={onToken} />}
      {session && (
        <button type="button" onClick={() => onSignOut(session)}>
          Sign out
        </button>
      )}
    </>
  );
}

function TokenForm({ onToken }: Pick<Props, "onToken">) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onToken(event.currentTarget.querySelector("input")?.value.trim() ?? "");
        event.currentTarget.reset();
      }}
    >
      <label>
        Token
        {/* It has no name, so no submission can put it in a URL. */}
        <input type="password" autoComplete="off" required pattern=" *[!-~]+ *" />
      </label>
      <button type="submit">Sign in</button>
    </form>
  );
}
