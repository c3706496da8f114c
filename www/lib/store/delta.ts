/** Rebuilds a text from a template and a delta. `src/store/delta.rs` defines the format. */
export function expand(template: string, delta: string): string {
  let at = 0;
  const number = (): number => {
    let high = 0;
    let code = delta.charCodeAt(at++);
    for (; code >= 0x5d; code = delta.charCodeAt(at++)) high = high * 32 + code - 0x5d;
    return high * 56 + code - 0x23;
  };
  let text = "";
  let from = 0;
  while (at < delta.length) {
    const literal = Math.max(0, number());
    text += delta.slice(at, at + literal);
    at += literal;
    if (!(at < delta.length)) break;
    const length = number();
    const distance = number();
    from += literal + (distance & 1 ? ~(distance >> 1) : distance >> 1);
    text += template.slice(from, from + length);
    from += length;
  }
  return text;
}
