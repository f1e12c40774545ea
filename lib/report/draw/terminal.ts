import widthOf from "fast-string-width";
import { columns } from "../../system/text.ts";
import {
  type Block,
  type Findings,
  type ReportDocument,
  type Section,
  shownIn,
  type Table,
} from "../document.ts";
import { essentialFirst, linesOf, oneLine, wordsOf } from "./text.ts";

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

/** A longer table would fill the screen. The files hold every row. */
const MOST_ROWS = 40;

/** Lines that stand together, with an empty line between one group and the next. */
type LineGroup = string[];

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function tableLines({ title, head, rows }: Table): LineGroup {
  const shown = [head, ...rows.slice(0, MOST_ROWS)];
  const cells = shown.map((row) => row.map((cell) => oneLine(wordsOf(cell))));
  const lines = columns(cells).split("\n");
  if (rows.length > MOST_ROWS) lines.push(`and ${rows.length - MOST_ROWS} more rows in results.md`);
  return title === undefined ? indented(lines) : [title, ...indented(lines)];
}

function findingLines({ title, findings, notes, conclusion }: Findings): LineGroup {
  const verdicts = findings.map(({ label, verdict }) => `${label.toLowerCase()} ${verdict}`);
  const sentences = [...findings.map(({ sentence }) => sentence), ...notes];
  if (conclusion) sentences.push(conclusion.sentence);
  return [`${title}: ${verdicts.join(", ")}`, ...indented(sentences)];
}

/** Tables and findings bring their own titles, which spares the section's. */
function sectionGroups({ title, blocks }: Section): LineGroup[] {
  const groups = drawBlocks(blocks);
  const first = shownIn("terminal", blocks).find((block) => drawBlock(block).length > 0);
  if (title === undefined || first === undefined || "title" in first) return groups;
  return [[title, ...groups[0]], ...groups.slice(1)];
}

function drawBlock(block: Block): LineGroup[] {
  switch (block.kind) {
    case "section":
      return sectionGroups(block);
    case "decision":
      return [[block.advice, ...indented([block.reason])]];
    case "columns":
      return sideBySide(drawBlocks(block.left), drawBlocks(block.right));
    case "findings":
      return [findingLines(block)];
    case "table":
      return [tableLines(block)];
    case "paragraph":
      return [block.sentences.map(wordsOf)];
    case "list":
      return [indented(block.items.map((item) => `- ${item}`))];
    case "code":
    case "diff":
      return [indented(linesOf(block.text.replaceAll("\t", "    ")))];
    case "message":
      return [[block.speaker, ...indented(linesOf(block.text))]];
    case "note":
    case "charts":
    case "tiles":
    case "folded":
    case "panel":
      return [];
  }
}

function drawBlocks(blocks: readonly Block[]): LineGroup[] {
  return shownIn("terminal", blocks).flatMap(drawBlock);
}

function joined(groups: readonly LineGroup[]): string {
  return groups.map((lines) => lines.map(oneLine).join("\n")).join("\n\n");
}

/** Blocks that are no whole report, in the order given. */
export function terminalText(blocks: readonly Block[]): string {
  return joined(drawBlocks(blocks));
}

/** What matters most comes last, where the eye is when the command ends. */
export function drawTerminal({ banner, sections }: ReportDocument): string {
  const groups = drawBlocks(essentialFirst(sections).reverse());
  if (banner) {
    groups.at(-1)?.push(banner.text);
    groups.unshift([banner.text]);
  }
  return joined(groups);
}
