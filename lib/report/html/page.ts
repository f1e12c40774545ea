import { findingsOf } from "../../analysis/findings.ts";
import type { Analysis, ComparisonResult, Results } from "../../analysis/results.ts";
import { cellTables, trustTables } from "../outcome_tables.ts";
import {
  cautionsOf,
  gateSentence,
  hasRule,
  headingOf,
  REHEARSAL_BANNER,
  scopeOf,
  titleOf,
} from "../prose.ts";
import { conditionTables, excludedTables } from "../record_tables.ts";
import type { Table } from "../table.ts";
import { behaviourTables, conformanceTables, stageTables } from "../workflow_tables.ts";
import { costQualityCharts } from "./cost_quality_chart.ts";
import { type Content, folded, grid, Markup, markup, note, tables } from "./markup.ts";
import { loadPlotter } from "./plot.ts";
import { runEvidence } from "./run_evidence.ts";
import { requirementSection, runList } from "./run_links.ts";
import { stageCharts } from "./stage_charts.ts";
import { STYLE } from "./style.ts";

/** The second line of defence, after escaping: no script may run, and nothing may be fetched. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const MOST_OPEN_ROWS = 100;

function finding(label: string, tone: string, sentence: string): Markup {
  return markup`<p class="finding"><span class="tag ${tone}">${label}</span><span>${sentence}</span></p>`;
}

function verdictCard(verdict: ComparisonResult, results: Results): Markup {
  const { sentences, gate } = verdict;
  const findings = [
    findingsOf(verdict).map(({ label, verdict, tone, sentence }) =>
      finding(`${label}: ${verdict}`, tone === "neutral" ? "" : tone, sentence)
    ),
    hasRule(results) &&
    finding(
      `Gate: ${gate.survives ? "survives" : "fails"}`,
      gate.survives ? "good" : "bad",
      gateSentence(verdict),
    ),
    note(sentences.asides.join(" ")),
  ];
  const heading = headingOf(verdict, results);
  return markup`<div class="verdict">${
    heading !== titleOf(results) && markup`<h3>${heading}</h3>`
  }${findings}</div>`;
}

function foldedTables(all: readonly Table[]): Content {
  return all.map(({ title, head, rows, words }) =>
    folded(`${title}, as a table`, grid(head, rows, words))
  );
}

function openUnlessLong(all: readonly Table[]): Content {
  return all.map((table) =>
    table.rows.length > MOST_OPEN_ROWS ? foldedTables([table]) : tables([table])
  );
}

type Section = [id: string, title: string, content: Content];

async function sectionsOf(analysis: Analysis): Promise<Section[]> {
  const { results, runs } = analysis;
  const plotter = await loadPlotter();
  const { articles, anchors } = runEvidence(runs, results.cost_basis);
  const cautions = cautionsOf(results);
  const ledgers = stageTables(results, ["stages", "commands", "phases"]);
  const sections: Section[] = [
    [
      "cost-quality",
      "Cost against quality",
      runs.length > 0 && [
        costQualityCharts({ ...analysis, plotter, anchors }),
        openUnlessLong([...cellTables(results), ...trustTables(results)]),
      ],
    ],
    ["requirements", "Requirements", requirementSection(analysis, anchors)],
    [
      "stages",
      "Dollars and minutes by stage",
      ledgers.length > 0 && [
        stageCharts(results, plotter),
        foldedTables(ledgers),
        openUnlessLong([...conformanceTables(results), ...behaviourTables(results)]),
      ],
    ],
    ["warnings", "Warnings", [
      cautions.length > 0
        ? markup`<ul>${cautions.map((text) => markup`<li>${text}`)}</ul>`
        : note("None."),
      openUnlessLong(excludedTables(results)),
    ]],
    ["runs", "Runs", runs.length > 0 && [runList(analysis, anchors), articles]],
    ["reproduce", "Reproduce", [
      openUnlessLong(conditionTables(results)),
      markup`<h3>Commands</h3><pre>${results.reproduce.join("\n")}</pre>`,
    ]],
  ];
  return sections.filter(([, , content]) => content);
}

/** One file that needs no network and runs no script. */
export async function htmlReport(analysis: Analysis): Promise<string> {
  const { results } = analysis;
  const sections = await sectionsOf(analysis);
  const cautions = cautionsOf(results).length;
  const verdict = [
    results.comparisons.map((comparison) => verdictCard(comparison, results)),
    markup`<p>${scopeOf(results).join(" ")} `,
    cautions > 0 &&
    markup`Read the <a href="#warnings">${
      cautions === 1 ? "warning" : `${cautions} warnings`
    }</a> before deciding.`,
  ];
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${results.rehearsal && "Rehearsal: "}${titleOf(results)} · flowbench</title>
<style>${new Markup(STYLE)}</style></head>
<body>${results.rehearsal && markup`<p class="banner" role="note">${REHEARSAL_BANNER}</p>`}
<header>${note("flowbench report")}<h1>${titleOf(results)}</h1>
<nav>${sections.map(([id, title]) => markup`<a href="#${id}">${title}</a>`)}</nav></header>
<main><section id="verdict" aria-label="Verdict">${verdict}</section>
${
    sections.map(([id, title, content]) =>
      markup`<section id="${id}"><h2>${title}</h2>${content}</section>\n`
    )
  }
</main></body></html>
`.source;
}
