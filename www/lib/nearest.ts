/** Up to three of `names` that `typed` could be a typo for, the likeliest first. */
export function nearest(typed: string, names: Iterable<string>): string[] {
  const wanted = typed.slice(0, 100).toLowerCase();
  const allowed = Math.max(2, wanted.length / 3);
  return [...new Set(names)]
    .map((name) => ({ name, edits: distance(wanted, name.slice(0, 100).toLowerCase()) }))
    .filter(({ name, edits }) => edits <= allowed && edits < name.length)
    .sort((a, b) => a.edits - b.edits)
    .slice(0, 3)
    .map(({ name }) => name);
}

/** Levenshtein's, one row at a time. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (const letter of a) {
    const above = row;
    let left = Infinity;
    row = above.map((up, j) => {
      left = Math.min(left + 1, up + 1, (above[j - 1] ?? Infinity) + Number(letter !== b[j - 1]));
      return left;
    });
  }
  return row[b.length] ?? 0;
}
