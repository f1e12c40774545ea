import {
  type Block,
  type Findings,
  type Inline,
  type ReportDocument,
  shownIn,
  type Table,
} from "../document.ts";
import { linesOf, oneLine, wordsOf } from "./text.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
/** What starts emphasis, a link, a table cell or a heading. On GitHub, `$` starts maths. */
const INLINE_MARKS = /[\\`*_[\]|~$#]|:(?=\/\/)|(?<=www)\./gi;
const LIST_MARK = /^(\d*)([-+]|(?<=\d)[.)])(?= |$|-)/;

function escaped(inline: Inline): string {
  return oneLine(wordsOf(inline)).trim()
    .replace(INLINE_MARKS, "\\$&")
    .replace(/[&<>]/g, (mark) => ENTITIES[mark])
    .replace(LIST_MARK, "$1\\$2");
}

function heading(title: string | undefined, level: number): string {
  return title === undefined ? "" : `${"#".repeat(level)} ${escaped(title)}`;
}

function bullet(item: string): string {
  return `- ${escaped(item)}`;
}

/** The fence is longer than any in the text, which therefore cannot close it. */
function code(text: string, language = ""): string {
  const backticks = text.match(/`+/g) ?? [];
  const longest = backticks.reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return [fence + language, ...linesOf(text), fence].join("\n");
}

function findingList({ findings, notes, conclusion }: Findings): string {
  const lines = findings.map(({ label, verdict, sentence }) =>
    `- **${escaped(`${label}: ${verdict}.`)}** ${escaped(sentence)}`
  );
  lines.push(...notes.map(bullet));
  if (conclusion) lines.push(bullet(conclusion.sentence));
  return lines.join("\n");
}

function grid({ head, textColumns, rows }: Table): string {
  const alignment = head.map((_, i) => i < textColumns ? "---" : "---:");
  const lines = [head.map(escaped), alignment, ...rows.map((row) => row.map(escaped))];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function titled(title: string | undefined, blocks: readonly Block[], level: number): string[] {
  return [heading(title, level), ...drawBlocks(blocks, title === undefined ? level : level + 1)];
}

function drawBlock(block: Block, level: number): string[] {
  switch (block.kind) {
    case "section":
      return titled(block.title, block.blocks, level);
    case "folded":
      return titled(block.summary, block.blocks, level);
    case "decision":
      return [`**${escaped(block.advice)}** ${escaped(block.reason)}`];
    case "columns":
      return drawBlocks([...block.left, ...block.right], level);
    case "findings":
      return [heading(block.title, level), findingList(block)];
    case "table":
      return [heading(block.title, level), escaped(block.note ?? ""), grid(block)];
    case "paragraph":
      return [escaped(block.sentences.map(wordsOf).join(" "))];
    case "note":
      return [escaped(block.text)];
    case "list":
      return [block.items.map(bullet).join("\n")];
    case "code":
      return [code(block.text)];
    case "diff":
      return [code(block.text, "diff")];
    case "message":
      return [`**${escaped(block.speaker)}**`, code(block.text)];
    case "charts":
    case "tiles":
    case "panel":
      return [];
  }
}

/** Paragraphs of Markdown. `level` is that of the blocks' own headings. */
function drawBlocks(blocks: readonly Block[], level: number): string[] {
  return shownIn("markdown", blocks).flatMap((block) => drawBlock(block, level)).filter(Boolean);
}

/** The essential part ends at a rule, and is short enough for a comment on a pull request. */
export function drawMarkdown({ title, banner, sections }: ReportDocument): string {
  const details = drawBlocks(sections.filter((section) => !section.isEssential), 2);
  const paragraphs = [
    heading(title, 1),
    banner ? `> **${escaped(banner.text)}**` : "",
    ...drawBlocks(sections.filter((section) => section.isEssential), 2),
    details.length > 0 ? "---" : "",
    ...details,
  ];
  return paragraphs.filter(Boolean).join("\n\n") + "\n";
}
