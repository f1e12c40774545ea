import { measuresOf } from "../../analysis/comparison/comparison.ts";
import type { Run } from "../../analysis/dataset/dataset.ts";
import type { ComparisonResult } from "../../analysis/design.ts";
import type { Tone } from "../../analysis/measures/measure.ts";
import type { Results } from "../../analysis/results.ts";
import { DECISION_TONES } from "../../analysis/sequential/design.ts";
import type { Decision } from "../../analysis/sequential/replay.ts";
import { sum } from "../../stats/summary.ts";
import { distinct } from "../../system/collections.ts";
import { dollars } from "../../system/text.ts";
import { listed, percent, plural, points, times } from "../../system/wording.ts";
import {
  type Block,
  type FindingLine,
  type Findings,
  type Inline,
  link,
  onlyIn,
  type Section,
  section,
} from "../document.ts";
import { armName } from "../figures.ts";
import type { ReportInput } from "./input.ts";

// What the verdict does and does not speak of.

const MOST_NAMED_TASKS = 6;

const COST_BASES = {
  usd: "Dollars are as reported for each run (usd).",
  usd_list: "Dollars are tokens at one price table (usd_list), " +
    "since reported dollars are missing or come from different agents or versions.",
};

/** Such as "on claude 2.1.358, sonnet". Empty if neither agent nor model is known. */
function setupText({ conditions, rehearsal }: Results): string {
  const valuesOf = (name: string): string[] =>
    conditions
      .filter((condition) => condition.name === name)
      .flatMap(({ scope, values }) => values.map(({ value }) => `${scope} ${value}`.trim()));
  const agents = valuesOf("agent version");
  const models = rehearsal ? ["with a scripted model"] : valuesOf("model");
  const setup = listed([...agents, ...models]);
  return agents.length > 0 ? `on ${setup}` : setup;
}

function priceText({ usd, usd_known, usd_is_lower_bound, usd_po }: Results["spend"]): string {
  if (usd === null && usd_known === 0) return "";
  const bound = usd === null || usd_is_lower_bound ? "no less than " : "";
  const price = `priced at ${bound}${dollars(usd_known)}`;
  return usd_po ? `${price} plus ${dollars(usd_po)} for the PO` : price;
}

function runsText(results: Results): string {
  const { tag, spend, comparisons } = results;
  const stored = comparisons.filter(({ decision }) => decision?.since).map((one) => one.baseline);
  const cells = results.cells.filter(({ config }) => !stored.includes(config));
  const tasks = distinct(cells.map(({ task }) => task));
  const runs = plural(sum(cells.map(({ n }) => n)), "scored run");
  const tagged = tag === null ? "" : ` tagged ${tag}`;
  const which = tasks.length > MOST_NAMED_TASKS ? plural(tasks.length, "task") : listed(tasks);
  const clauses = [`${runs}${tagged} of ${which}`, setupText(results), priceText(spend)];
  const these = tasks.length === 1 ? "this task" : "these tasks";
  return `${clauses.filter(Boolean).join(", ")}. The verdict speaks of ${these} only.`;
}

function meterSentences({ meter: { agrees, differs, unmetered } }: Results): string[] {
  const all = agrees + differs + unmetered;
  if (all === 0) return [];
  const clauses = [
    `The CLI and the meter agree on ${agrees} of ${plural(all, "run")}.`,
    differs > 0 && `They differ on ${differs}, and calls that only the meter saw are billed.`,
    unmetered > 0 && `The meter could not read ${unmetered}, whose bills are the CLI's word.`,
  ];
  return [clauses.filter(Boolean).join(" ")];
}

function registrationText(design: Results["design"]): string {
  if (design.registeredAt === null) {
    return "Nothing was registered: the verdict holds only if the reps were fixed beforehand.";
  }
  const clauses = [`the ${design.rule} rule`];
  if (design.margin !== null) clauses.push(`a margin of ${points(-design.margin)} points`);
  if (design.costCeiling !== null) clauses.push(`a cost ceiling of ${times(design.costCeiling)}`);
  if (design.looks.length > 0) clauses.push(`looks at ${design.looks.join(", ")} reps`);
  clauses.push(`at least ${plural(design.minTasks, "task")} and ${plural(design.minReps, "rep")}`);
  return `Registered on ${design.registeredAt.slice(0, 10)}, with ${clauses.join(", ")}.`;
}

function termsText({ id, registered_at, goal, gap, saving }: Decision): string {
  const onCost = goal === "better" ? "" : `, a saving of ${percent(saving)}`;
  return `\`decide\` registered the goal ${goal}${onCost} and a gap of ${percent(gap)} on ` +
    `${registered_at.slice(0, 10)}, as decision ${id}, and its intervals allow for stopping early.`;
}

function designSentences({ comparisons, decisions, design, baseline }: Results): string[] {
  if (comparisons.length === 0) {
    return [`There is one config, so nothing is compared. Run another beside ${baseline}.`];
  }
  const hasFixed = comparisons.length > decisions.length;
  return [...distinct(decisions.map(termsText)), ...hasFixed ? [registrationText(design)] : []];
}

export function scopeSentences(results: Results): string[] {
  if (results.cells.length === 0) {
    return ["No run was scored, so there is no verdict. The warnings say why."];
  }
  return [
    runsText(results),
    COST_BASES[results.cost_basis],
    ...meterSentences(results),
    ...designSentences(results),
  ];
}

/** What one measure concludes of a comparison, ready to be shown. */
interface MeasureFinding {
  /** Such as `Quality`. */
  label: string;
  /** Such as `better`. */
  verdict: string;
  tone: Tone;
  sentence: string;
}

function decisionFinding({ decision, sentences }: ComparisonResult): MeasureFinding[] {
  if (decision === undefined) return [];
  const { verdict } = decision;
  const sentence = sentences.decision as string;
  return [{ label: "Decision", verdict, tone: DECISION_TONES[verdict], sentence }];
}

/** One finding for each measure, so that a report need not know any measure by name. */
function findingsOf(comparison: ComparisonResult): MeasureFinding[] {
  const measured = measuresOf(comparison).map(({ measure, result }) => ({
    label: measure.label,
    verdict: result.verdict,
    tone: measure.tones[result.verdict],
    sentence: comparison.sentences[measure.name] as string,
  }));
  return [...decisionFinding(comparison), ...measured];
}

export function reportTitle({ comparisons, baseline, configs: arms }: Results): string {
  if (comparisons.length === 0) return listed(arms.map(({ config }) => config)) || "No scored runs";
  const candidates = comparisons.map(({ config }) => config);
  return `${listed(candidates, 5)} against ${baseline}`;
}

function gateLine({ config, gate }: ComparisonResult): FindingLine {
  const outcome = gate.survives ? "survives" : "does not survive";
  return {
    label: "Gate",
    verdict: gate.survives ? "survives" : "fails",
    tone: gate.survives ? "good" : "bad",
    sentence: `${config} ${outcome} the gate: ${gate.reason}.`,
  };
}

function cards({ comparisons, configs: arms }: Results, showsGate: boolean): Findings[] {
  return comparisons.map((comparison) => {
    const arm = arms.find(({ config }) => config === comparison.config);
    return {
      kind: "findings",
      title: `${arm ? armName(arm) : comparison.config} against ${comparison.baseline}`,
      findings: findingsOf(comparison),
      notes: comparison.sentences.asides,
      conclusion: showsGate ? gateLine(comparison) : undefined,
    };
  });
}

function warningPointer({ deviations, warnings }: Results): Inline[] {
  const count = deviations.length + warnings.length;
  if (count === 0) return [];
  const warningsLink = link("#warnings", count === 1 ? "warning" : `${count} warnings`);
  return [["Read the ", warningsLink, " before deciding."]];
}

/** The names to type, for the configs that go by a title here. */
function namesSentences(runs: readonly Run[]): string[] {
  return distinct(
    runs.flatMap(({ arm, stored }) =>
      stored && stored.meta.arm !== arm ? [`${arm} is the config ${stored.meta.arm}.`] : []
    ),
  );
}

/**
 * The page opens with what anyone can read, and folds the statistics. It alone points to the
 * warnings: in the other formats they stand beside the verdict.
 */
function pageBlocks({ results, runs }: ReportInput, evidence: Block[]): Block[] {
  if (results.comparisons.length === 0 || runs.length === 0) {
    return [...evidence, { kind: "paragraph", sentences: warningPointer(results) }];
  }
  const tasks = plural(distinct(runs.map(({ task }) => task)).length, "task");
  const scope = `This rests on ${tasks}, and speaks of no others. A run is one attempt at a ` +
    "task, and it passes if tests that the agent never saw accept its work.";
  return [
    { kind: "paragraph", sentences: [scope, ...warningPointer(results)] },
    { kind: "folded", summary: "The statistics behind it", blocks: evidence },
  ];
}

export function verdictSection(input: ReportInput): Section {
  const { results, runs, asksForGate } = input;
  // The gate is worth a line once someone has chosen a rule.
  const hasRule = results.design.registeredAt !== null || results.design.rule !== "default";
  const scope: Block = { kind: "paragraph", sentences: scopeSentences(results) };
  const withNames = { ...scope, sentences: [...scope.sentences, ...namesSentences(runs)] };
  return {
    kind: "section",
    id: "verdict",
    isEssential: true,
    blocks: [
      ...onlyIn(["html"], pageBlocks(input, [...cards(results, hasRule), withNames])),
      ...onlyIn(["markdown"], [...cards(results, hasRule), section("Scope", [withNames])]),
      ...onlyIn(["terminal"], [...cards(results, hasRule || asksForGate), scope]),
    ],
  };
}
