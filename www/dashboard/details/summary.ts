import "./events.js";
import "./relations.js";
import { html, nothing, type TemplateResult } from "lit";
import { health, type Related, related } from "../../kube/index.js";
import { isDenial } from "../../lib/errors/error.js";
import type { KubeObject } from "../../lib/index.js";
import { Keeper } from "../../ui/keeper.js";
import { containersOf, isPod, itemsOf } from "../containers.js";
import { icon, PATHS } from "../icons.js";
import { Pane } from "../pane.js";
import { type LinkTarget, objectLink } from "../shell.js";
import { amountOf, formatUsage, type Resource, type UsageQuery, UsageWatch } from "../usage.js";
import { Copier } from "./clipboard.js";
import { commandsFor } from "./commands.js";
import { containerItem } from "./container-item.js";
import { verdictBox, verdictBoxes } from "./verdict.js";

const REDRAW_MS = 200;

interface Condition {
  readonly type?: string;
  readonly status?: string;
  readonly reason?: string;
  readonly message?: string;
  readonly lastTransitionTime?: string;
}

const isEvent = ({ apiVersion, kind }: KubeObject): boolean =>
  kind === "Event" && (apiVersion === "v1" || apiVersion.startsWith("events.k8s.io/"));

const isNode = ({ apiVersion, kind }: KubeObject): boolean => kind === "Node" && apiVersion === "v1";

const section = (title: string, content: unknown, aside: unknown = nothing): TemplateResult =>
  html`<div class="section"><h3>${title}</h3>${aside}</div>${content}`;

/** How an object is doing and why, what it is tied to, and what to run next. */
class SummaryPane extends Pane {
  static override properties = { ...Pane.properties, object: {}, deleted: {} };
  declare object: KubeObject;
  declare deleted: boolean;

  readonly #copier = new Copier(() => this.requestUpdate());
  readonly #tree = new Keeper<Related>(this, {
    key: () => [this.object.metadata.uid, this.deleted],
    start: () => {
      if (this.deleted || isEvent(this.object)) return undefined;
      const tree = related(this.shell.connection.cluster, this.object);
      tree.subscribe(() => this.redraw.request(REDRAW_MS));
      return tree;
    },
  });
  readonly #usage = new UsageWatch(
    this,
    () => this.#usageQuery(),
    () => this.requestUpdate(),
  );

  #usageQuery(): UsageQuery | undefined {
    const { name, namespace } = this.object.metadata;
    const plural = isPod(this.object) ? "pods" : isNode(this.object) ? "nodes" : undefined;
    return plural && { connection: this.shell.connection, plural, options: { name, namespace } };
  }

  protected override render(): TemplateResult {
    const { shell, object } = this;
    if (isEvent(object)) return html`${this.#verdict()} ${this.#subject()} ${this.#commands()}`;
    const tree = this.#tree.value;
    // A copy, since the tree itself keeps its identity when it changes.
    const state = tree && {
      root: tree.root,
      status: tree.status,
      refused: tree.refused,
      searched: tree.searched,
    };
    const relations = state ? html`<kt-relations .shell=${shell} .tree=${state}></kt-relations>` : nothing;
    // The cause of a pod's trouble is in its containers, and that of a workload's is in its pods.
    const [first, second] = isPod(object) ? [this.#containers(), relations] : [relations, this.#containers()];
    return html`
      ${this.#verdict()} ${this.#nodeUsage()} ${first} ${second}
      <kt-events .shell=${shell} .object=${object}></kt-events>
      ${this.#conditions()} ${this.#commands()}
    `;
  }

  #verdict(): unknown {
    const tree = this.#tree.value;
    // A tree that may not watch its root holds an old copy of it.
    const isDenied = tree?.status.error && isDenial(tree.status.error);
    if (tree?.root.object && !isDenied) return verdictBoxes(this.shell, tree.root);
    return verdictBox(health(this.object), this.deleted ? "Last seen: " : "");
  }

  #subject(): unknown {
    const about: Partial<LinkTarget> | undefined = this.object.involvedObject ?? this.object.regarding;
    if (!about?.kind || !about.name) return nothing;
    const target = { ...about, kind: about.kind, name: about.name };
    return section("About", html`<p class="note">${about.kind} ${objectLink(this.shell, target)}</p>`);
  }

  #nodeUsage(): unknown {
    const usage = isNode(this.object) && this.#usage.of(this.object.metadata.name, undefined);
    if (!usage) return nothing;
    const row = (label: string, resource: Resource): unknown => {
      const [used, format] = [usage[resource]?.amount, formatUsage[resource]];
      if (used === undefined) return nothing;
      const all = amountOf(this.object.status?.allocatable, resource) ?? 0;
      const share = html` of ${format(all)} (${Math.round((100 * used) / all)}%)
        <meter aria-label=${label} max=${all} high=${all * 0.9} optimum="0" value=${used}></meter>`;
      return html`<dt>${label}</dt><dd>${format(used)}${all > 0 ? share : nothing}</dd>`;
    };
    return section("Usage", html`<dl class="pairs note">${row("CPU", "cpu")}${row("Memory", "memory")}</dl>`);
  }

  #containers(): unknown {
    const { name, namespace } = this.object.metadata;
    const items = containersOf(this.object).map((container) =>
      containerItem(this.shell, this.object, container, this.#usage.of(name, namespace, container.name)),
    );
    return items.length ? section("Containers", html`<ol class="items">${items}</ol>`) : nothing;
  }

  #conditions(): unknown {
    const { clock } = this.shell.connection;
    const items = itemsOf<Condition>(this.object.status?.conditions).map(
      ({ type, status, reason, message, lastTransitionTime }) =>
        html`<li>
          <div><span class="when">${clock.ago(lastTransitionTime)}</span> <strong>${type}</strong> ${status}
            <span class="facts">${reason}</span></div>
          ${message ? html`<p class="message">${message}</p>` : nothing}
        </li>`,
    );
    return items.length ? section("Conditions", html`<ol class="items conditions">${items}</ol>`) : nothing;
  }

  #commands(): TemplateResult {
    const { context } = this.shell.connection;
    const items = commandsFor(this.object, context, location.origin).map(({ where, what }) => {
      const copy = ({ currentTarget }: Event): Promise<void> =>
        this.#copier.copy(`${where} ${what}`, () => (currentTarget as Element).querySelector("code"));
      return html`<li><button type="button" class="command" title="Copy" @click=${copy}><code><span class="where">${where}</span> ${what}</code>${icon(PATHS.copy)}</button></li>`;
    });
    const note = html`<p class="note">These go through this page's own address, which may refuse changes and exec.</p>`;
    return section(
      "Next steps",
      html`<ol class="items">${items}</ol>${context.kubectl ? nothing : note}`,
      html`<span class="tally outcome" role="status">${this.#copier.outcome}</span>`,
    );
  }
}

customElements.define("kt-summary", SummaryPane);
