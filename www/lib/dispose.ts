/** Where there is no `Symbol.dispose`, compilers of `using` look for this one. */
export const dispose: typeof Symbol.dispose = Symbol.dispose ?? (Symbol.for("Symbol.dispose") as never);
