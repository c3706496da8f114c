import { useMutation, useQuery } from "@tanstack/react-query";
import { Deployment } from "kubetide/kinds";
import { useWatch } from "kubetide/react";
import { List } from "./List";
import type { Session } from "./session";

const REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";

/** kubetide keeps the list. TanStack Query has what is asked once, and the writes. */
export function Deployments({ session, namespace }: { session: Session; namespace: string }) {
  const deployments = useWatch(session.cluster, Deployment, { namespace });

  const resourceAttributes = {
    namespace,
    verb: "patch",
    group: "apps",
    resource: "deployments",
    subresource: "scale",
  };
  const review = useQuery({
    queryKey: [session.name, "review", resourceAttributes],
    queryFn: () =>
      session.send<{ status: { allowed: boolean } }>("POST", REVIEWS, { spec: { resourceAttributes } }),
  });
  const isDenied = review.data?.status.allowed === false;

  const scale = useMutation({
    // By default, a write made offline would be sent at some later time.
    networkMode: "always",
    async mutationFn({ deployment, replicas }: { deployment: Deployment; replicas: number }) {
      // With the version that is shown, the server refuses a write that is based on an old count.
      const { name, uid, resourceVersion } = deployment.metadata;
      const path = `/apis/apps/v1/namespaces/${namespace}/deployments/${name}/scale`;
      const written = await session.send("PATCH", path, {
        metadata: { uid, resourceVersion },
        spec: { replicas },
      });
      await deployments.reached(written, { signal: AbortSignal.timeout(30_000) }).catch(() => {
        throw new Error(`${name} was scaled, but this page does not show it yet.`);
      });
    },
  });

  const scaleButtons = (deployment: Deployment) =>
    Object.entries({ Fewer: -1, More: 1 }).map(([text, step]) => {
      const replicas = (deployment.spec?.replicas ?? 1) + step;
      return (
        <button
          key={text}
          type="button"
          aria-label={`${text} ${deployment.metadata.name}`}
          disabled={isDenied || scale.isPending || replicas < 0 || deployments.status.state !== "live"}
          onClick={() => scale.mutate({ deployment, replicas })}
        >
          {text}
        </button>
      );
    });

  return (
    <>
      <List
        title={`Deployments in ${session.name}, ${namespace}`}
        rows={deployments.entries}
        status={deployments.status}
        retry={deployments.retry}
        columns={{
          Ready: ({ spec, status }) => `${status?.readyReplicas ?? 0} of ${spec?.replicas ?? 1}`,
          Scale: scaleButtons,
        }}
      />
      {isDenied && <p>Your role does not let you scale here.</p>}
      {scale.isPending && <progress aria-label="Scaling" />}
      {scale.error && <p role="alert">{scale.error.message}</p>}
    </>
  );
}
