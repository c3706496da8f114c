// The terminal, which the command shares with the login plugins of every context.

/** The context whose plugin wrote last, or nothing if the command itself did. */
let lastWriter: string | undefined;
let hasWritten = false;
let isMidLine = false;
let lastTurn: Promise<unknown> = Promise.resolve();

/** Prints a line of the command's own. It never continues a plugin's prompt. */
export function print(line: string, stream: NodeJS.WriteStream = process.stdout): void {
  if (isMidLine) process.stderr.write("\n");
  stream.write(`${line}\n`);
  [lastWriter, hasWritten, isMidLine] = [undefined, true, false];
}

export function warn(message: string): void {
  print(`kubetide: ${message}`, process.stderr);
}

/** Shows a plugin's text at once, since a prompt has no line end. Unless it is plain whose it is, says so. */
export function showPluginText(context: string, text: string): void {
  if (hasWritten && lastWriter !== context) warn(`the login plugin of context "${context}" says:`);
  process.stderr.write(text);
  [lastWriter, hasWritten, isMidLine] = [context, true, !text.endsWith("\n")];
}

/** Runs one login at a time, so that a password goes to the plugin that asked for it. */
export function takeTurn(logIn: () => Promise<void>): Promise<void> {
  const turn = lastTurn.then(logIn);
  lastTurn = turn.catch(() => {});
  return turn;
}
