import { distance } from "fastest-levenshtein";

/** More of a mistyped name than this is neither compared nor shown. */
const LONGEST_NAME = 80;

/** The known name that `name` is most likely a slip for. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  const typed = name.slice(0, LONGEST_NAME).toLowerCase();
  const mostEdits = Math.max(2, typed.length / 3);
  const [best] = known
    .map((candidate) => ({ candidate, edits: distance(typed, candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= mostEdits ? best.candidate : undefined;
}

/** `unknown config "spdd". Did you mean "spd"? Known: bare, spd` */
export function unknownName(kind: string, name: string, known: readonly string[]): string {
  const guess = nearest(name, known);
  const hint = guess === undefined ? "" : ` Did you mean "${guess}"?`;
  const shown = JSON.stringify(name.slice(0, LONGEST_NAME));
  return `unknown ${kind} ${shown}.${hint} Known: ${known.join(", ") || "none"}`;
}

/** The known spelling of `name`, in whatever letter case it was typed. */
export function matchName(name: string, known: readonly string[]): string | undefined {
  const folded = name.normalize().toLowerCase();
  return known.find((candidate) => candidate === name) ??
    known.find((candidate) => candidate.normalize().toLowerCase() === folded);
}
