// Waiting until an application has taken over the markup from a server. Vue tells no component when that is.
import { type ComponentInternalInstance, isVNode, nextTick } from "vue";

/** Vue has had these two since 3.0, and leaves them out of its types. */
type Instance = ComponentInternalInstance & { asyncDep?: Promise<unknown> | null; asyncResolved?: boolean };

/** By the application's root, so that its components share one search. */
const hydrations = new WeakMap<Instance, Promise<void>>();

/**
 * Resolves when the state of `instance` may first differ from the server's. While it hydrates, that is once no
 * `setup` in the application is still waiting to, since any of them may get that state through props or a store.
 */
export async function whenHydrated(instance: Instance): Promise<void> {
  const { root } = instance;
  const wasHydrating = isHydrating(instance);
  await nextTick();
  if (!wasHydrating) return;
  const hydration = hydrations.get(root) ?? setupsEnded(root).finally(() => hydrations.delete(root));
  hydrations.set(root, hydration);
  await hydration;
}

/** Only the server's markup gives a component an element before it is mounted. */
function isHydrating({ isMounted, vnode }: Instance): boolean {
  return !isMounted && !!vnode.el;
}

async function setupsEnded(root: Instance): Promise<void> {
  const ended = new Set<Promise<unknown>>();
  for (;;) {
    const waiting = [...waitingSetups(root.subTree)].filter((setup) => !ended.has(setup));
    if (waiting.length === 0) return;
    await Promise.allSettled(waiting);
    for (const setup of waiting) ended.add(setup);
    // Vue renders those components in microtasks, and their children may wait in turn.
    await new Promise((resolve) => setTimeout(resolve));
  }
}

function* waitingSetups(vnode: unknown): Generator<Promise<unknown>> {
  if (!isVNode(vnode)) return;
  const { suspense, children } = vnode;
  const instance: Instance | null = vnode.component;
  if (instance?.asyncDep && !instance.asyncResolved && isHydrating(instance)) yield instance.asyncDep;
  else if (instance) yield* waitingSetups(instance.subTree);
  else if (suspense) yield* waitingSetups(suspense.pendingBranch ?? suspense.activeBranch);
  else if (Array.isArray(children)) for (const child of children) yield* waitingSetups(child);
}
