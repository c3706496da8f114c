/** A failure that the user can mend. The message is one line, with the cause and the cure. */
export class CommandError extends Error {}

export const TRY_DEMO = "To look around without a cluster, use --demo.";
