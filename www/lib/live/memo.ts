/** Whether two arrays hold the same items, by identity. */
export const sameItems = (a: readonly unknown[], b: readonly unknown[] | undefined): boolean =>
  a.length === b?.length && a.every((item, i) => item === b[i]);

/** `make`, except that it gives its last result again for as long as its arguments are the same. */
export function memoLast<A extends unknown[], R>(make: (...args: A) => R): (...args: A) => R {
  let last: { args: A; result: R } | undefined;
  return (...args) => {
    if (!last || !sameItems(args, last.args)) last = { args, result: make(...args) };
    return last.result;
  };
}
