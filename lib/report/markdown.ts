import { findingsOf } from "../analysis/findings.ts";
import type { Results } from "../analysis/results.ts";
import { cellTables, requirementTables, trustTables } from "./outcome_tables.ts";
import {
  cautionsOf,
  gateSentence,
  hasRule,
  headingOf,
  REHEARSAL_BANNER,
  scopeOf,
  titleOf,
} from "./prose.ts";
import { conditionTables, excludedTables } from "./record_tables.ts";
import type { Table } from "./table.ts";
import { oneLine } from "./terminal.ts";
import { behaviourTables, conformanceTables, stageTables } from "./workflow_tables.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** No tag, link, emphasis, table cell, heading or list can start in it. `$` would start maths on GitHub. */
function text(raw: string): string {
  return oneLine(raw).trim()
    .replace(/[\\`*_[\]|~$#]|:(?=\/\/)|(?<=www)\./gi, "\\$&")
    .replace(/[&<>]/g, (mark) => ENTITIES[mark])
    .replace(/^(\d*)([-+]|(?<=\d)[.)])(?= |$|-)/, "$1\\$2");
}

function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${text(item)}`).join("\n");
}

function tableBlocks({ title, note, head, words, rows }: Table): string[] {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const rule = head.map((_, i) => i < words ? "---" : "---:");
  const lines = [head.map(text), rule, ...rows.map((row) => row.map(text))].map(line);
  return [`## ${text(title)}`, text(note ?? ""), lines.join("\n")];
}

export function markdownReport(results: Results): string {
  const cautions = cautionsOf(results);
  const blocks = [
    `# ${text(titleOf(results))}`,
    results.rehearsal ? `> **${REHEARSAL_BANNER}**` : "",
    ...results.comparisons.flatMap((verdict) => [
      `## ${text(headingOf(verdict, results))}`,
      findingsOf(verdict)
        .map((found) => `- **${found.label}: ${found.verdict}.** ${text(found.sentence)}\n`)
        .join("") +
      bullets([...verdict.sentences.asides, ...hasRule(results) ? [gateSentence(verdict)] : []]),
    ]),
    "## Scope",
    text(scopeOf(results).join(" ")),
    ...cautions.length > 0 ? ["## Warnings", bullets(cautions)] : [],
    ...[
      ...cellTables(results),
      ...trustTables(results),
      ...requirementTables(results),
      ...stageTables(results, ["stages", "commands", "phases"]),
      ...conformanceTables(results),
      ...behaviourTables(results),
      ...excludedTables(results),
      ...conditionTables(results),
    ].flatMap(tableBlocks),
    "## Reproduce",
    results.reproduce.map((line) => `    ${oneLine(line)}`).join("\n"),
  ];
  return blocks.map((block) => block.trimEnd()).filter(Boolean).join("\n\n") + "\n";
}
