import { BlockedError, messageOf, systemCode } from "./errors.ts";

/** A closed pipe, as after `| head`, and a terminal that has hung up. Nobody misses the text. */
const READER_GONE = ["EPIPE", "ECONNRESET", "EIO"];

let failure: unknown = null;

/** Writes a line of a command's result. It never throws, so that work under way goes on. */
export function writeStdout(text: string): void {
  try {
    console.log("%s", text);
  } catch (error) {
    if (!READER_GONE.includes(systemCode(error) ?? "")) failure ??= error;
  }
}

/** Why output was lost since the last call, if it was. A cut result must not pass for whole. */
export function takeStdoutFault(): BlockedError | null {
  if (failure === null) return null;
  const cause = messageOf(failure);
  failure = null;
  return new BlockedError(
    `the command has ended, but stdout did not take its result (${cause}). Send it elsewhere.`,
  );
}
