import { findingsOf } from "../analysis/findings.ts";
import type { Results } from "../analysis/results.ts";
import { columns, plain } from "../system/text.ts";
import { cellTables, trustTables } from "./outcome_tables.ts";
import {
  cautionsOf,
  gateSentence,
  hasRule,
  headingOf,
  REHEARSAL_BANNER,
  scopeOf,
} from "./prose.ts";
import type { Table } from "./table.ts";
import { conformanceTables, stageTables } from "./workflow_tables.ts";

/** More than this would scroll the verdict away. The files hold every row. */
const MOST_ROWS = 40;
const MOST_TRUST_TABLES = 6;

/** A name with a line break in it could pass for a line of ours. */
export function oneLine(text: string): string {
  return plain(text).replace(/[\n\t\u2028\u2029]+/g, " ");
}

function tableLines({ title, head, rows }: Table): string[] {
  const lines = columns([head, ...rows.slice(0, MOST_ROWS)].map((row) => row.map(oneLine))).split(
    "\n",
  );
  if (rows.length > MOST_ROWS) lines.push(`and ${rows.length - MOST_ROWS} more rows in results.md`);
  return [title, ...lines.map((line) => `  ${line}`)];
}

/** The tables first and the verdict last, where the eye is when the command ends. */
export function terminalText(results: Results, options: { gate?: boolean } = {}): string {
  const tables = [
    ...stageTables(results, ["stages", "phases"]),
    ...conformanceTables(results),
    ...trustTables(results).slice(0, MOST_TRUST_TABLES),
    ...cellTables(results),
  ];
  const cautions = cautionsOf(results);
  const banner = results.rehearsal ? [REHEARSAL_BANNER] : [];
  const blocks = [
    banner,
    ...tables.map(tableLines),
    cautions.length > 0 ? ["Warnings", ...cautions.map((text) => `  - ${text}`)] : [],
    ...results.comparisons.map((verdict) => {
      const findings = findingsOf(verdict);
      const summary = findings.map((found) => `${found.label.toLowerCase()} ${found.verdict}`);
      const sentences = [...findings.map(({ sentence }) => sentence), ...verdict.sentences.asides];
      const gate = options.gate || hasRule(results) ? [gateSentence(verdict)] : [];
      return [
        `${headingOf(verdict, results)}: ${summary.join(", ")}`,
        ...[...sentences, ...gate].map((sentence) => `  ${sentence}`),
      ];
    }),
    [...scopeOf(results), ...banner],
  ];
  return blocks.filter((lines) => lines.length > 0).map((lines) => lines.map(oneLine).join("\n"))
    .join("\n\n");
}
