/** Names the user behind a token, as the cluster sees them. A real app knows this from its login. */
export async function askForUser(cluster: string, token: string): Promise<string | undefined> {
  try {
    const response = await fetch(`/clusters/${cluster}/apis/authentication.k8s.io/v1/selfsubjectreviews`, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: "{}",
      signal: AbortSignal.timeout(5000),
    });
    const { username, uid, groups } = (await response.json()).status.userInfo;
    return JSON.stringify([username, uid, groups]);
  } catch {
    // The token is wrong, or the cluster is down or older than 1.28. The tab then shares nothing.
    return undefined;
  }
}
