import type { Health } from "../../kube/index.js";
import { textTest } from "../../query/search.js";
import { isProblem } from "../../ui/health.js";
import type { Row, RowIndex } from "../../ui/row-index.js";

/** One group of pods, and its place in the scrolled content. */
export interface Card {
  readonly name: string;
  readonly isNode: boolean;
  /** A node's health, unless that is `ok`. */
  readonly trouble: Health | undefined;
  /** Those that pass the filter. */
  readonly pods: Row[];
  /** How many it shows or, with none, how many the filter hides. `undefined` if that is not known. */
  total: number | undefined;
  failing: number;
  waiting: number;
  x: number;
  y: number;
  /** From its top to its first cell. */
  title: number;
  height: number;
}

export interface Grouping {
  readonly byNode: boolean;
  readonly filter: string;
  readonly problemsOnly: boolean;
  readonly nodes: ReadonlyMap<string, Health>;
  /** Whether all the pods that were asked for have been read. */
  readonly hasAllPods: boolean;
  /** Whether all the cluster's pods were asked for. Only then is a node without any known to be empty. */
  readonly isWholeCluster: boolean;
}

function newCard(name: string, isNode: boolean, health?: Health): Card {
  const trouble = health?.state === "ok" ? undefined : health;
  return {
    name,
    isNode,
    trouble,
    pods: [],
    total: 0,
    failing: 0,
    waiting: 0,
    x: 0,
    y: 0,
    title: 0,
    height: 0,
  };
}

/** Splits the rows, which are sorted by their group, wherever the group changes. */
function cardsOfPods({ view, sortedBy }: RowIndex, { nodes }: Grouping): Card[] {
  const cards: Card[] = [];
  let card: Card | undefined;
  for (const row of view.slice(0, view.size)) {
    if (!card || row.rank !== card.pods[0]?.rank) {
      const name = row.rank === undefined ? undefined : sortedBy?.steadyText(row.entry);
      if (name === undefined) card = newCard(sortedBy ? "Not scheduled" : "All pods", false);
      else card = sortedBy?.id === "node" ? newCard(name, true, nodes.get(name)) : newCard(name, false);
      cards.push(card);
    }
    card.total = card.pods.push(row);
    if (row.health === "failing" || row.health === "waiting") card[row.health]++;
  }
  return cards;
}

/** The nodes that are shown though none of their pods is: the sick, the cordoned and the empty. */
function cardsOfOtherNodes(index: RowIndex, grouping: Grouping, shown: ReadonlySet<string>): Card[] {
  const isCounted = grouping.hasAllPods && (index.sortedBy?.id === "node" || index.byKey.size === 0);
  const totals = new Map<string | undefined, number>();
  // Unless the filter hides some pods, these nodes have none.
  for (const { entry } of index.view.size < index.byKey.size ? index.byKey.values() : []) {
    const name = index.sortedBy?.steadyText(entry);
    totals.set(name, (totals.get(name) ?? 0) + 1);
  }
  const matches = textTest(grouping.filter);
  const cards: Card[] = [];
  for (const [name, health] of grouping.nodes) {
    if (shown.has(name)) continue;
    const total = isCounted ? (totals.get(name) ?? 0) : undefined;
    const isNotable = health.state !== "ok" || (total === 0 && grouping.isWholeCluster);
    const isWanted = grouping.problemsOnly ? isProblem(health.state) : isNotable;
    const card = { ...newCard(name, true, health), total };
    if (isWanted && matches(`${name} ${card.trouble?.reason ?? ""}`.toLowerCase())) cards.push(card);
  }
  return cards.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
}

function urgency({ trouble, pods }: Card): number {
  if (trouble) return isProblem(trouble.state) ? 3 : 2;
  return Number(pods.length > 0);
}

/** By node, the sick come first, then the cordoned, and the empty last. */
export function groupRows(index: RowIndex, grouping: Grouping): Card[] {
  const cards = cardsOfPods(index, grouping);
  if (!grouping.byNode) return cards;
  const others = cardsOfOtherNodes(index, grouping, new Set(cards.map(({ name }) => name)));
  return [...cards, ...others].sort((a, b) => urgency(b) - urgency(a));
}
