/** A longer block is split in two. */
const MAX_BLOCK = 512;
/** Two neighbours that hold no more than this together are joined. */
const MIN_PAIR = MAX_BLOCK / 2;

/** A sorted list in short blocks, so that a change moves hundreds of items, not tens of thousands. */
export class SortedList<T> {
  size = 0;
  /** None is empty. */
  #blocks: T[][] = [];
  readonly #compare: (a: T, b: T) => number;

  /** `compare` must be a total order: an item that compares equal to another takes its place. */
  constructor(compare: (a: T, b: T) => number) {
    this.#compare = compare;
  }

  put(item: T): void {
    const last = this.#blocks.at(-1);
    if (!last) {
      this.#blocks = [[item]];
      this.size = 1;
      return;
    }
    // A server lists in order, so most items of a first load go last.
    const goesLast = this.#compare(last.at(-1) as T, item) < 0;
    const at = goesLast ? this.#blocks.length - 1 : this.#blockOf(item);
    const block = this.#blocks[at] as T[];
    const index = goesLast ? block.length : this.#indexIn(block, item);
    if (this.#isAt(block, index, item)) {
      block[index] = item;
      return;
    }
    if (goesLast) block.push(item);
    else block.splice(index, 0, item);
    this.size++;
    if (block.length > MAX_BLOCK) this.#blocks.splice(at + 1, 0, block.splice(MAX_BLOCK / 2));
  }

  remove(item: T): void {
    const at = this.#blockOf(item);
    const block = this.#blocks[at] ?? [];
    const index = this.#indexIn(block, item);
    if (!this.#isAt(block, index, item)) return;
    block.splice(index, 1);
    this.size--;
    const next = this.#blocks[at + 1];
    if (block.length === 0) this.#blocks.splice(at, 1);
    else if (next && block.length + next.length <= MIN_PAIR) this.#blocks.splice(at, 2, block.concat(next));
  }

  /** Where the item is, or where it would be. */
  position(item: T): number {
    const at = this.#blockOf(item);
    const index = this.#indexIn(this.#blocks[at] ?? [], item);
    return this.#blocks.slice(0, at).reduce((sum, block) => sum + block.length, index);
  }

  slice(from = 0, to = this.size): T[] {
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

  /** The first block that does not end before `item`, or else the last. */
  #blockOf(item: T): number {
    const blocks = this.#blocks;
    return firstNot(blocks.length - 1, (at) => this.#compare(blocks[at]?.at(-1) as T, item) < 0);
  }

  #indexIn(block: readonly T[], item: T): number {
    return firstNot(block.length, (index) => this.#compare(block[index] as T, item) < 0);
  }

  #isAt(block: readonly T[], index: number, item: T): boolean {
    return index < block.length && this.#compare(block[index] as T, item) === 0;
  }
}

/** The first index in `0..length` for which `isBefore` is false. */
function firstNot(length: number, isBefore: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
