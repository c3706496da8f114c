import type { Health } from "../../ui/health.js";
import { type Board, cardsBetween, cellsBetween, cellX, cellY, type Place } from "./layout.js";

const HEALTHS: readonly Health[] = ["ok", "done", "waiting", "failing", "unknown"];
const FLASH_MS = 1200;

/** The colours, as CSS works them out for the legend. */
function palette(legend: Element): Record<Health | "ink" | "paper", string> {
  const fill = (health: Health) =>
    getComputedStyle(legend.querySelector(`.swatch.${health}`) ?? legend).backgroundColor;
  const { color: ink, backgroundColor: paper } = getComputedStyle(document.documentElement);
  return {
    ok: fill("ok"),
    done: fill("done"),
    waiting: fill("waiting"),
    failing: fill("failing"),
    suspended: fill("done"),
    unknown: fill("unknown"),
    ink,
    paper,
  };
}

/** The shapes of the table's marks, as corners in a square of side 1, so that colour is not the only sign. */
const GLYPHS: Partial<Record<Health, string>> = {
  done: "M.25 .44h.5v.12h-.5z",
  unknown: "M.5 .22a.28 .28 0 1 1-.001 0zm0 .12a.16 .16 0 1 0 .001 0z",
  waiting: "M.5 .22L.8 .76H.2z",
  failing: "M.3 .2L.5 .4 .7 .2 .8 .3 .6 .5 .8 .7 .7 .8 .5 .6 .3 .8 .2 .7 .4 .5 .2 .3z",
};

let sprites: { id: string; images: Map<Health, OffscreenCanvas> } | undefined;

function sprite(health: Health, size: number, colour: string, paper: string): OffscreenCanvas {
  const image = new OffscreenCanvas(size, size);
  const pen = image.getContext("2d");
  if (!pen) return image;
  pen.scale(size, size);
  pen.fillStyle = colour;
  pen.roundRect(0, 0, 1, 1, 0.18);
  pen.fill();
  pen.fillStyle = paper;
  pen.fill(new Path2D(GLYPHS[health]));
  return image;
}

export interface Scene {
  readonly board: Board;
  /** The part of the board that the canvas covers. */
  readonly top: number;
  readonly width: number;
  readonly height: number;
  readonly legend: Element;
  readonly outlined: readonly (Place | undefined)[];
}

/** Draws the cells that are on screen, so that the cost follows the screen's size, not the cluster's. */
export function paint(canvas: HTMLCanvasElement, scene: Scene): void {
  const { board, top, width, height } = scene;
  const scale = devicePixelRatio;
  const px = (length: number): number => Math.round(length * scale);
  if (canvas.width !== px(width)) canvas.width = px(width);
  if (canvas.height !== px(height)) canvas.height = px(height);
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const colours = palette(scene.legend);
  const size = px(board.pitch - (board.pitch > 20 ? 4 : 2));
  const id = JSON.stringify([size, colours]);
  if (sprites?.id !== id) {
    sprites = { id, images: new Map(HEALTHS.map((h) => [h, sprite(h, size, colours[h], colours.paper)])) };
  }
  // Thousands of small cells are far cheaper as plain squares, and look the same.
  const plain = board.pitch < 16;
  const since = Date.now() - FLASH_MS;
  const flashing: [number, number][] = [];
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.fillStyle = colours.ok;
  for (const card of cardsBetween(board, top, top + height)) {
    const [from, to] = cellsBetween(board, card, top, top + height);
    for (let i = from; i < to; i++) {
      const { health = "ok", changedAt = 0 } = card.pods[i] ?? {};
      const [x, y] = [px(cellX(board, card, i)), px(cellY(board, card, i) - top)];
      const image = plain && health === "ok" ? undefined : sprites.images.get(health);
      if (image) pen.drawImage(image, x, y);
      else pen.fillRect(x, y, size, size);
      if (changedAt > since) flashing.push([x, y]);
    }
  }
  pen.fillStyle = pen.strokeStyle = colours.ink;
  pen.globalAlpha = 0.3;
  for (const [x, y] of flashing) pen.fillRect(x, y, size, size);
  pen.globalAlpha = 1;
  pen.lineWidth = px(2);
  for (const { card, index } of scene.outlined.filter((place) => place !== undefined)) {
    const [x, y] = [px(cellX(board, card, index) - 1), px(cellY(board, card, index) - top - 1)];
    pen.strokeRect(x, y, size + px(2), size + px(2));
  }
}
