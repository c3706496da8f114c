// Checks of the arguments that a test passes.

export function checkObject(caller: string, object: unknown, expected = "one object"): object {
  if (typeof object === "object" && object !== null && !Array.isArray(object)) return object;
  throw new TypeError(`${caller} takes ${expected}`);
}

export function checkOptions(caller: string, options: object, known: string[]): void {
  const unknown = Object.keys(checkObject(caller, options)).find((name) => !known.includes(name));
  if (unknown) throw new TypeError(`${caller} has no option "${unknown}"; it takes ${known.join(", ")}`);
}
