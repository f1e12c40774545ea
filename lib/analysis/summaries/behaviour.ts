import type { Score } from "../../store/score.ts";
import { quotient } from "../../stats/summary.ts";
import { byName, count, distinct, groupBy } from "../../system/collections.ts";

export interface RequirementRate {
  id: string;
  title: string;
  passes: number;
  n: number;
  /** Passes in which the worker had asked the PO for a fact that gives it away. */
  asked: number;
  /** Passes in which the PO gave such a fact unasked, and none was asked for. */
  volunteered: number;
}

/** Each `runs` counts the runs in which it happened. */
export interface WorkflowSummary {
  packs: { pack: string; fired: number }[];
  skills: { stage: string; pack: string; runs: number; skills: string[] }[];
  early_coding: { stage: string; runs: number }[];
  skipped_stages: { stage: string; runs: number }[];
  unresolved_skills: { skill: string; runs: number }[];
  po_fallbacks: number;
}

export interface ConformanceRate {
  rule: string;
  held: number;
  broken: number;
  not_observable: number;
  /** Of the runs in which it could be observed. */
  rate: number | null;
}

export function requirementRates(scores: readonly Score[]): RequirementRate[] {
  const outcomes = scores.flatMap(({ hidden, po }) =>
    Object.entries(hidden?.requirements ?? {}).map(([id, passed]) => {
      const facts = passed ? po.facts.filter((fact) => fact.requirements.includes(id)) : [];
      // Once the PO has given a requirement away, asking about it in a later turn earns nothing.
      const asked = facts.some((fact) =>
        fact.asked && facts.every((other) => other.asked || other.turn >= fact.turn)
      );
      return {
        id,
        title: hidden!.titles[id] ?? "",
        passed,
        asked,
        volunteered: facts.length > 0 && !asked,
      };
    })
  );
  return [...groupBy(outcomes, ({ id }) => id)].map(([id, group]) => ({
    id,
    title: group[0].title,
    passes: count(group, ({ passed }) => passed),
    n: group.length,
    asked: count(group, ({ asked }) => asked),
    volunteered: count(group, ({ volunteered }) => volunteered),
  }));
}

type Workflow = Score["workflow"];

function skillsByStage(workflows: readonly Workflow[]): WorkflowSummary["skills"] {
  const firings = workflows
    .flatMap((workflow) => Object.entries(workflow.skills_by_stage))
    .flatMap(([stage, packs]) =>
      Object.entries(packs).map(([pack, skills]) => ({ stage, pack, skills }))
    )
    .filter(({ skills }) => skills.length > 0);
  const groups = groupBy(firings, ({ stage, pack }) => JSON.stringify([stage, pack]));
  return [...groups.values()].map((group) => ({
    stage: group[0].stage,
    pack: group[0].pack,
    skills: distinct(group.flatMap(({ skills }) => skills)).sort(byName),
    runs: group.length,
  }));
}

export function workflowSummary(scores: readonly Score[]): WorkflowSummary {
  const workflows = scores.map((score) => score.workflow);
  /** Each name, with the number of runs in which it occurs. */
  const runsWith = (namesOf: (workflow: Workflow) => string[]): [string, number][] => {
    const names = workflows.flatMap((workflow) => distinct(namesOf(workflow)));
    return [...groupBy(names, (name) => name)].map(([name, group]) => [name, group.length]);
  };
  const packs = distinct(workflows.flatMap((workflow) => Object.keys(workflow.packs_fired)));
  const earlyCoding = runsWith((workflow) => workflow.early_coding.map(({ stage }) => stage));
  const skipped = runsWith((workflow) => workflow.skipped_stages);
  const unresolved = runsWith((workflow) => workflow.unresolved_skills);
  return {
    packs: packs.map((pack) => ({
      pack,
      fired: count(workflows, (workflow) => workflow.packs_fired[pack] === true),
    })),
    skills: skillsByStage(workflows),
    early_coding: earlyCoding.map(([stage, runs]) => ({ stage, runs })),
    skipped_stages: skipped.map(([stage, runs]) => ({ stage, runs })),
    unresolved_skills: unresolved.map(([skill, runs]) => ({ skill, runs })),
    po_fallbacks: count(scores, ({ po }) => po.fallbacks > 0),
  };
}

export function conformanceRates(scores: readonly Score[]): ConformanceRate[] {
  const byRule = groupBy(scores.flatMap((score) => score.conformance), ({ rule }) => rule);
  return [...byRule].map(([rule, group]) => {
    const held = count(group, ({ result }) => result === "held");
    const broken = count(group, ({ result }) => result === "broken");
    return {
      rule,
      held,
      broken,
      not_observable: group.length - held - broken,
      rate: quotient(held, held + broken),
    };
  });
}
