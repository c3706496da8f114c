import type { Row } from "../../ui/row-index.js";
import type { Card } from "./cards.js";

export interface Board {
  readonly cards: readonly Card[];
  readonly cardWidth: number;
  /** From one cell to the next, in pixels. */
  readonly pitch: number;
  /** Cells in each line of a card. */
  readonly columns: number;
  readonly height: number;
}

export interface Place {
  readonly card: Card;
  readonly index: number;
}

const GAP = 12;
const PADDING = 12;
const MIN_CARD_WIDTH = 236;
/** Cards widen for long names, up to this. A name that still does not fit takes several lines. */
const WIDEST_FOR_NAME = 420;
/** The size of a name's characters, as in overview.css, and the room beside it for counts. */
const CHAR = { width: 7.3, height: 18 };
const BESIDE_NAME = 124;
/** The same for a node's reason. The width allows for lines that break early, between words. */
const REASON_CHAR = { width: 7.5, height: 16 };

/** Places the cards in lines across `width`. The more pods, the smaller the cells and the wider the cards. */
export function arrange(cards: readonly Card[], width: number): Board {
  const total = cards.reduce((sum, card) => sum + card.pods.length, 0);
  const pitch = total < 600 ? 26 : total < 6000 ? 16 : 11;
  // In doublings, so that the board does not reflow with every pod that comes or goes.
  const typical = 2 ** Math.round(Math.log2(Math.sqrt((4 * total) / (cards.length || 1)) || 1));
  const longest = cards.reduce((most, { name }) => Math.max(most, name.length), 1);
  const forName = Math.min(longest * CHAR.width + BESIDE_NAME, WIDEST_FOR_NAME);
  const wanted = Math.max(MIN_CARD_WIDTH, typical * pitch, forName);
  const across = Math.max(1, Math.min(cards.length, Math.floor((width - GAP) / (wanted + GAP))));
  const cardWidth = Math.floor((width - GAP) / across) - GAP;
  const columns = Math.max(1, Math.floor((cardWidth - 2 * PADDING + 2) / pitch));
  const charsInLine = Math.max(1, Math.floor((cardWidth - BESIDE_NAME) / CHAR.width));
  const nameHeight = (Math.ceil(longest / charsInLine) + 1) * CHAR.height;
  const reasonHeight = ({ trouble }: Card): number =>
    Math.ceil(((trouble?.reason.length ?? 0) * REASON_CHAR.width) / Math.max(1, cardWidth - 2 * PADDING)) *
    REASON_CHAR.height;
  let y = GAP;
  for (let first = 0; first < cards.length; first += across) {
    const line = cards.slice(first, first + across);
    const most = Math.max(...line.map(({ pods }) => pods.length));
    const title = nameHeight + Math.max(...line.map(reasonHeight));
    const height = title + Math.ceil(Math.max(most, 1) / columns) * pitch + PADDING - 2;
    for (const [i, card] of line.entries())
      Object.assign(card, { x: GAP + i * (cardWidth + GAP), y, title, height });
    y += height + GAP;
  }
  return { cards, cardWidth, pitch, columns, height: y };
}

export const cardsBetween = ({ cards }: Board, top: number, bottom: number): Card[] =>
  cards.filter(({ y, height }) => y < bottom && y + height > top);

export const cellX = (board: Board, card: Card, index: number): number =>
  card.x + PADDING + (index % board.columns) * board.pitch;

export const cellY = (board: Board, card: Card, index: number): number =>
  card.y + card.title + Math.floor(index / board.columns) * board.pitch;

/** The range of a card's cells that lie between two heights. */
export function cellsBetween(
  board: Board,
  card: Card,
  top: number,
  bottom: number,
): [from: number, to: number] {
  const line = (y: number): number => Math.floor((y - card.y - card.title) / board.pitch);
  return [
    Math.max(0, line(top) * board.columns),
    Math.min(card.pods.length, (line(bottom) + 1) * board.columns),
  ];
}

export function placeAt(board: Board, x: number, y: number): Place | undefined {
  const card = cardsBetween(board, y, y).find((card) => x >= card.x && x < card.x + board.cardWidth);
  if (!card) return undefined;
  const column = Math.floor((x - card.x - PADDING) / board.pitch);
  const index = Math.floor((y - card.y - card.title) / board.pitch) * board.columns + column;
  return column >= 0 && column < board.columns && card.pods[index] ? { card, index } : undefined;
}

export function placeOf(board: Board, row: Row | undefined): Place | undefined {
  const card = row && board.cards.find(({ pods }) => pods[0] && pods[0].rank === row.rank);
  const index = card?.pods.findIndex(({ key }) => key === row?.key) ?? -1;
  return card && index >= 0 ? { card, index } : undefined;
}

/** Where an arrow key leads: within a card, and past its ends into the next. */
export function step(board: Board, from: Place | undefined, key: string): Place | undefined {
  const { columns } = board;
  const cards = board.cards.filter(({ pods }) => pods.length > 0);
  const start = (card: Card | undefined) => card && { card, index: 0 };
  const end = (card: Card | undefined) => card && { card, index: card.pods.length - 1 };
  if (key === "Home") return start(cards[0]);
  if (key === "End") return end(cards.at(-1));
  const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, k: -columns, j: columns }[
    key
  ];
  if (!by) return undefined;
  if (!from) return start(cards[0]);
  if (from.card.pods[from.index + by]) return { card: from.card, index: from.index + by };
  const at = cards.indexOf(from.card);
  return (by > 0 ? start(cards[at + 1]) : end(cards[at - 1])) ?? from;
}
