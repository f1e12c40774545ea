import { distinct } from "../analysis/collections.ts";
import type { ComparisonResult, Results } from "../analysis/results.ts";
import { listed, plural, points, times } from "../analysis/wording.ts";
import { sum } from "../stats/summary.ts";
import { dollars } from "../system/text.ts";
import { nameOf } from "./table.ts";

export const REHEARSAL_BANNER =
  "REHEARSAL: a scripted model made these runs. Nothing was spent, and nothing here measures a real model or workflow.";

export function titleOf({ comparisons, baseline, configs }: Results): string {
  if (comparisons.length === 0) {
    return listed(configs.map(({ config }) => config)) || "No scored runs";
  }
  return `${listed(comparisons.map(({ config }) => config), 5)} against ${baseline}`;
}

export function headingOf({ config, baseline }: ComparisonResult, { configs }: Results): string {
  return `${
    nameOf(configs.find((summary) => summary.config === config) ?? { config, label: null })
  } against ${baseline}`;
}

function registrationNote({ design }: Results): string {
  if (design.registeredAt === null) {
    return "Nothing was registered: the verdict holds only if the reps were fixed beforehand.";
  }
  const terms = [
    `the ${design.rule} rule`,
    design.margin !== null && `a margin of ${points(-design.margin)} points`,
    design.costCeiling !== null && `a cost ceiling of ${times(design.costCeiling)}`,
    design.looks.length > 0 && `looks at ${design.looks.join(", ")} reps`,
    `at least ${plural(design.minTasks, "task")} and ${plural(design.minReps, "rep")}`,
  ];
  return `Registered on ${design.registeredAt.slice(0, 10)}, with ${
    terms.filter(Boolean).join(", ")
  }.`;
}

/** What the verdict does and does not speak of. */
export function scopeOf(results: Results): string[] {
  const { cells, conditions, comparisons, spend, tag, baseline } = results;
  if (cells.length === 0) {
    return ["No run was scored, so there is no verdict. The warnings say why."];
  }
  const tasks = distinct(cells.map(({ task }) => task));
  const valuesOf = (name: string): string[] =>
    conditions.filter((condition) => condition.name === name)
      .flatMap(({ scope, values }) => values.map(({ value }) => `${scope} ${value}`.trim()));
  const setup = listed([
    ...valuesOf("agent version"),
    ...results.rehearsal ? ["with a scripted model"] : valuesOf("model"),
  ]);
  const price = spend.usd === null
    ? ""
    : `, priced at ${dollars(spend.usd)}${
      spend.usd_po ? ` plus ${dollars(spend.usd_po)} for the PO` : ""
    }`;
  return [
    `${plural(sum(cells.map(({ n }) => n)), "scored run")}${
      tag === null ? "" : ` tagged ${tag}`
    } of ${listed(tasks)}` +
    `${
      setup && `, ${valuesOf("agent version").length > 0 ? "on " : ""}${setup}`
    }${price}. The verdict speaks of ${tasks.length === 1 ? "this task" : "these tasks"} only.`,
    results.cost_basis === "usd"
      ? "Dollars are as reported for each run (usd)."
      : "Dollars are tokens at one price table (usd_list), since reported dollars are missing or come from different agents or versions.",
    comparisons.length === 0
      ? `There is one config, so nothing is compared. Run another beside ${baseline}.`
      : registrationNote(results),
  ];
}

/** The gate is worth a line once someone has chosen a rule. */
export function hasRule({ design }: Results): boolean {
  return design.registeredAt !== null || design.rule !== "default";
}

export function gateSentence({ config, gate }: ComparisonResult): string {
  return `${config} ${gate.survives ? "survives" : "does not survive"} the gate: ${gate.reason}.`;
}

/** Deviations first: they bear on the verdict itself. */
export function cautionsOf({ deviations, warnings }: Results): string[] {
  return [
    ...deviations.map(({ text }) => `Deviation: ${text}`),
    ...warnings.map(({ text }) => text),
  ];
}
