const BLOCK = 512;

/** The first index in `0..length` for which `before` is false. */
function bisect(length: number, before: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (before(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A sorted list in short blocks, so that a change moves hundreds of items, not tens of thousands. */
export class SortedList<T> {
  size = 0;
  readonly #blocks: T[][] = [];
  readonly #compare: (a: T, b: T) => number;

  /** `compare` must be a total order: an item that compares equal to another takes its place. */
  constructor(compare: (a: T, b: T) => number) {
    this.#compare = compare;
  }

  #locate(item: T): { at: number; block: T[]; index: number; found: boolean } {
    const blocks = this.#blocks;
    const at = bisect(blocks.length - 1, (i) => this.#compare(blocks[i]?.at(-1) as T, item) < 0);
    const block = blocks[at] ?? [];
    const index = bisect(block.length, (i) => this.#compare(block[i] as T, item) < 0);
    return { at, block, index, found: index < block.length && this.#compare(block[index] as T, item) === 0 };
  }

  put(item: T): void {
    const { at, block, index, found } = this.#locate(item);
    if (found) {
      block[index] = item;
      return;
    }
    block.splice(index, 0, item);
    this.#blocks[at] = block;
    this.size++;
    if (block.length > BLOCK) this.#blocks.splice(at + 1, 0, block.splice(BLOCK / 2));
  }

  remove(item: T): void {
    const { at, block, index, found } = this.#locate(item);
    if (!found) return;
    block.splice(index, 1);
    this.size--;
    if (block.length === 0) this.#blocks.splice(at, 1);
  }

  /** Where the item is, or where it would be. */
  position(item: T): number {
    const { at, index } = this.#locate(item);
    return this.#blocks.slice(0, at).reduce((sum, block) => sum + block.length, index);
  }

  slice(from: number, to: number): T[] {
    const items: T[] = [];
    let start = 0;
    for (const block of this.#blocks) {
      if (start >= to) break;
      if (start + block.length > from) items.push(...block.slice(Math.max(0, from - start), to - start));
      start += block.length;
    }
    return items;
  }

  filter(keep: (item: T) => boolean): SortedList<T> {
    const list = new SortedList(this.#compare);
    for (const block of this.#blocks) {
      const kept = block.filter(keep);
      if (kept.length) list.#blocks.push(kept);
      list.size += kept.length;
    }
    return list;
  }
}
