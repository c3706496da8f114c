import { type HealthCounts, isProblem } from "../../ui/health.js";
import { type Row, type RowIndex, textTest } from "../../ui/row-index.js";
import type { NodeTrouble } from "./nodes.js";

/** One group of pods, and its place in the scrolled content. */
export interface Card {
  readonly name: string;
  readonly isNode: boolean;
  readonly trouble: NodeTrouble | undefined;
  readonly pods: Row[];
  failing: number;
  waiting: number;
  x: number;
  y: number;
  height: number;
}

export interface Grouping {
  readonly byNode: boolean;
  readonly filter: string;
  readonly problemsOnly: boolean;
  readonly troubled: ReadonlyMap<string, NodeTrouble>;
}

/** Splits the rows, which are sorted by their group, wherever the group changes. */
export function groupRows(index: RowIndex, grouping: Grouping): { cards: Card[]; counts: HealthCounts } {
  const { view, sortedBy, layout } = index;
  const { byNode, troubled } = grouping;
  const cards: Card[] = [];
  const counts = { ...index.counts };
  const addCard = (name: string, isNode: boolean): Card => {
    const trouble = isNode ? troubled.get(name) : undefined;
    const card = { name, isNode, trouble, pods: [], failing: 0, waiting: 0, x: 0, y: 0, height: 0 };
    cards.push(card);
    return card;
  };
  const nodeField = troubled.size ? layout.fields.find(({ name }) => name === "Node") : undefined;

  let card: Card | undefined;
  for (let row of view.slice(0, view.size)) {
    const trouble = nodeField && troubled.get(nodeField.steadyText(row.entry));
    if (grouping.problemsOnly && !trouble && !isProblem(row.health)) continue;
    if (trouble && !trouble.ready && row.health === "ok") {
      row = { ...row, health: "unknown" };
      counts.ok--;
      counts.unknown++;
    }
    if (!card || row.rank !== card.pods[0]?.rank) {
      if (!sortedBy) card = addCard("All pods", false);
      else if (row.rank === undefined) card = addCard("Not scheduled", false);
      else card = addCard(sortedBy.steadyText(row.entry), byNode);
    }
    card.pods.push(row);
    if (row.health === "failing" || row.health === "waiting") card[row.health]++;
  }

  // A node in trouble is shown even after its pods have left it.
  const [shown, matches] = [new Set(cards.map(({ name }) => name)), textTest(grouping.filter)];
  for (const name of byNode ? [...troubled.keys()].sort() : []) {
    if (!shown.has(name) && matches(name)) addCard(name, true);
  }
  return { cards, counts };
}
