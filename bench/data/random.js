/** A seeded source of chance (mulberry32), so that every run sees the same fleet. */
export function createRandom(seed) {
  let state = seed >>> 0;
  const bits = () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return (mixed ^ (mixed >>> 14)) >>> 0;
  };
  const fraction = () => bits() / 2 ** 32;
  const int = (low, high) => low + Math.floor(fraction() * (high - low + 1));
  const pick = (choices) => choices[int(0, choices.length - 1)];
  const hex = (length) => {
    let text = "";
    while (text.length < length) text += bits().toString(16).padStart(8, "0");
    return text.slice(0, length);
  };
  return {
    fraction,
    int,
    pick,
    hex,
    chance: (odds) => fraction() < odds,
    /** Up to `count` different choices. */
    some: (choices, count) => [...new Set(Array.from({ length: count }, () => pick(choices)))],
    /** The alphabet of generated Kubernetes names. */
    suffix: (length) => Array.from({ length }, () => pick("bcdfghjklmnpqrstvwxz2456789")).join(""),
    uid: () => `${hex(8)}-${hex(4)}-4${hex(3)}-${pick("89ab")}${hex(3)}-${hex(12)}`,
  };
}
