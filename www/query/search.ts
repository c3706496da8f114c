// What a user types into a filter box.

/**
 * Every word must occur in the text or in `moreText`, and no word that starts with `!`. One with a slash may be in
 * the key instead. Both texts must be in lower case.
 */
export function textTest(search: string): (text: string, key?: string, moreText?: string) => boolean {
  const words = search.toLowerCase().match(/\S+/g) ?? [];
  const wanted = words.filter((word) => word[0] !== "!");
  const unwanted = words.filter((word) => word[0] === "!" && word.length > 1).map((word) => word.slice(1));
  const hasSlash = search.includes("/");
  const occurs = (word: string, text: string, key: string, moreText: string | undefined): boolean =>
    text.includes(word) ||
    moreText?.includes(word) ||
    (hasSlash && word.includes("/") && key.toLowerCase().includes(word));
  return (text, key = "", moreText) => {
    for (const word of wanted) if (!occurs(word, text, key, moreText)) return false;
    for (const word of unwanted) if (occurs(word, text, key, moreText)) return false;
    return true;
  };
}

/** Whether only what matches `old` can match `next`, as when the user types on. A longer `!word` or a new slash lets more match. */
export const narrows = (next: string, old: string): boolean =>
  next.toLowerCase().startsWith(old.toLowerCase()) && !old.includes("!") && !next.includes("/", old.length);
