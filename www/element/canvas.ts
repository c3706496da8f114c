// What only the browser can work out about a text or a colour, with no layout.
let context: CanvasRenderingContext2D | null | undefined;

function canvas(): CanvasRenderingContext2D | null {
  context ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  return context;
}

/** In pixels. All digits count as equally wide, as the table draws them. */
export function textWidth(text: string, font: string): number {
  const context = canvas();
  if (!context) return 0;
  context.font = font;
  return context.measureText(text.replace(/\d/g, "0")).width;
}

/** Gives nothing for a colour that is mostly transparent. */
export function isLight(colour: string): boolean | undefined {
  const context = canvas();
  if (!context) return undefined;
  context.clearRect(0, 0, 1, 1);
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = context.getImageData(0, 0, 1, 1).data;
  return alpha < 128 ? undefined : 0.3 * red + 0.59 * green + 0.11 * blue >= 128;
}
