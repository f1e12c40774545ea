import { plain } from "./text.ts";

/** A reader that has gone, or a log on a full disk, must not end runs that are being paid for. */
function toStderr(text: string): void {
  try {
    console.error("%s", text);
  } catch {
    // There is nowhere left to say so.
  }
}

let write = toStderr;

/** Tells the user of something slow or surprising. It writes to stderr, and never throws. */
export function announce(text: string): void {
  write(plain(text));
}

/** For a live display, which must print such lines above itself. Returns a function to undo it. */
export function redirectAnnouncements(to: (text: string) => void): () => void {
  const before = write;
  write = to;
  return () => {
    write = before;
  };
}

const announced = new Set<string>();

/** For what many runs of one command would each say. */
export function announceOnce(text: string): void {
  if (!announced.has(text)) announce(text);
  announced.add(text);
}
