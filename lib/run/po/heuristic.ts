const OPTION = /^\s*(?:[-*]\s+)?\**(?:\(?[1-9A-Da-d][.)]|Option\s+\w+)/;
const INVITES_CHOICE = /\?|\b(options?|choose|choices?|pick|prefer|which)\b/i;

/**
 * Decides when the PO gave no usable answer: a message that ends on a question or on options wants
 * a reply.
 */
export function guessKind(message: string): "question" | "done" {
  const lines = message.split("\n").filter((line) => line.trim() !== "");
  if (/\?[\s*_`)"']*$/.test(lines.at(-1) ?? "")) return "question";
  const listStart = lines.findLastIndex((line) => !OPTION.test(line) && !/^\s/.test(line)) + 1;
  const options = lines.slice(listStart).filter((line) => OPTION.test(line));
  // A summary often ends in a numbered list too, so the line before it must invite a choice.
  const invited = INVITES_CHOICE.test(lines.slice(Math.max(0, listStart - 1)).join("\n"));
  return options.length >= 2 && (invited || !/^\s*\d/.test(options[0])) ? "question" : "done";
}

/** Looser than `guessKind`: for when the PO has written a reply, and so seems to have seen a question. */
export function mayAsk(message: string): boolean {
  return /[?？][*_`)"']*(\s|$)/.test(message) || guessKind(message) === "question";
}

export const FALLBACK_REPLY = "Your call.";
