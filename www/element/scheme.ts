import { memoised } from "../ui/memo.js";
import { isLight } from "./canvas.js";

const isLightColour = /* @__PURE__ */ memoised(isLight);

/** The default colours that suit the page's own background or text, or "" if it has set neither. */
export function schemeFor(host: Element): "light" | "dark" | "" {
  const style = getComputedStyle(host);
  const isSet = (name: string): boolean => style.getPropertyValue(`--kubetide-${name}`) !== "";
  const onLight = isSet("background") ? isLightColour(style.backgroundColor) : undefined;
  if (onLight !== undefined) return onLight ? "light" : "dark";
  if (!isSet("text")) return "";
  return isLightColour(style.color) ? "dark" : "light";
}
