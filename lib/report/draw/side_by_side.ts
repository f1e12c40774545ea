import widthOf from "fast-string-width";
import { columns } from "../../system/text.ts";

/** A narrower column would wrap most lines of code. */
const LEAST_WIDTH = 55;
const DIVIDER = "│";
/** The divider and the gaps round it. */
const BETWEEN = 5;

/** 0 if the output is no terminal. */
function terminalWidth(): number {
  return Deno.stdout.isTerminal() ? Deno.consoleSize().columns : 0;
}

function wrapped(line: string, width: number): string[] {
  const pieces = [""];
  for (const letter of line) {
    if (widthOf(pieces.at(-1) + letter) > width) pieces.push("    ");
    pieces[pieces.length - 1] += letter;
  }
  return pieces;
}

/** Two lists of groups of lines as one group. Without room for both, one follows the other. */
export function sideBySide(
  left: string[][],
  right: string[][],
  screen: number = terminalWidth(),
): string[][] {
  const width = Math.floor((screen - BETWEEN) / 2);
  if (width < LEAST_WIDTH) return [...left, ...right];
  const [leftLines, rightLines] = [left, right].map((groups) =>
    groups.flat().flatMap((line) => wrapped(line, width))
  );
  const length = Math.max(leftLines.length, rightLines.length);
  const rows = Array.from({ length }, (_, i) => [leftLines[i] ?? "", DIVIDER, rightLines[i] ?? ""]);
  // A first row of the full width keeps the divider in one place from group to group.
  return [columns([["-".repeat(width)], ...rows]).split("\n").slice(1)];
}
