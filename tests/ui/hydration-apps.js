// biome-ignore-all lint/correctness/useHookAtTopLevel: Vue's composables are not React's hooks
// Pages that hydration.test.js renders on a server and then in the browser. Part of each waits for `gate`.
import * as forReact from "kubetide/react";
import * as forVue from "kubetide/vue";
import { createElement, Suspense as ReactSuspense, use } from "react";
import { createSSRApp, defineAsyncComponent, h, inject, provide, Suspense, withAsyncContext } from "vue";

const OPTIONS = { namespace: "default" };

function useStates(cluster) {
  const { status, entries } = forVue.useWatch(cluster, "pods", OPTIONS);
  const live = forVue.useLive(() => cluster.watch("pods", OPTIONS));
  const whole = forVue.useClusterStatus(cluster);
  return () => ({
    states: [status.value.state, live.value?.status.state ?? "connecting", whole.value.state],
    names: entries.value.map(({ name }) => name),
  });
}

const list = (create, className, { states, names }) =>
  create("ul", { [className]: states.join(" ") }, ...names.map((name) => create("li", { key: name }, name)));
const vueList = (shown) => list(h, "class", shown);
const reactList = (shown) => list(createElement, "className", shown);

/** A component as `<script setup>` compiles one with an `await`. `after` gives its render function. */
const waiting = (gate, after, before = () => {}) => ({
  props: ["shown"],
  async setup(props) {
    const early = before();
    const [waited, restore] = withAsyncContext(() => gate);
    await waited;
    restore();
    return after(early, props);
  },
});
const suspended = (component, props) => h(Suspense, null, () => h(component, props));
const showing = (read) => () => vueList(read());

const VUE_ROOTS = {
  "before an await": (cluster, gate) => suspending(waiting(gate, showing, () => useStates(cluster))),
  "after an await": (cluster, gate) => suspending(waiting(gate, () => showing(useStates(cluster)))),
  "between two awaits": (cluster, gate) => {
    const second = () => {
      const read = useStates(cluster);
      return gate.then(() => showing(read));
    };
    return suspending(waiting(Promise.resolve(), second));
  },
  "in a parent, which passes props": (cluster, gate) => {
    const Child = waiting(gate, (_, props) => showing(() => props.shown));
    return {
      setup() {
        const read = useStates(cluster);
        return () => h("div", suspended(Child, { shown: read() }));
      },
    };
  },
  "in a sibling, which shares it with a component that loads late": (cluster, gate) => {
    const Late = defineAsyncComponent(async () => waiting(gate, showing, () => inject("store").read));
    const Sibling = {
      setup() {
        inject("store").read = useStates(cluster);
        return () => h("hr");
      },
    };
    return {
      setup() {
        provide("store", {});
        return () => h("div", [h(Sibling), suspended(Late)]);
      },
    };
  },
};
const suspending = (component) => ({ render: () => suspended(component) });

export const VUE_PAGES = Object.keys(VUE_ROOTS);
export const vueApp = (name, cluster, gate) => createSSRApp(VUE_ROOTS[name](cluster, gate));

function useReactStates(cluster) {
  const { status, entries } = forReact.useWatch(cluster, "pods", OPTIONS);
  const live = forReact.useLive(() => cluster.watch("pods", OPTIONS), [cluster]);
  const whole = forReact.useClusterStatus(cluster);
  return {
    states: [status.state, live?.status.state ?? "connecting", whole.state],
    names: entries.map(({ name }) => name),
  };
}

function Own({ cluster, gate }) {
  const shown = useReactStates(cluster);
  use(gate);
  return reactList(shown);
}

function Given({ shown, gate }) {
  use(gate);
  return reactList(shown);
}

const boundary = (...args) => createElement(ReactSuspense, { fallback: "Loading" }, createElement(...args));

const REACT_ROOTS = {
  "inside a boundary": (props) => createElement("div", null, boundary(Own, props)),
  "in a parent, which passes props": function Parent({ cluster, gate }) {
    return createElement("div", null, boundary(Given, { shown: useReactStates(cluster), gate }));
  },
};

export const REACT_PAGES = Object.keys(REACT_ROOTS);
export const reactApp = (name, cluster, gate) => createElement(REACT_ROOTS[name], { cluster, gate });
