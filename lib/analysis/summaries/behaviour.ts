import type { Score } from "../../runs/score.ts";
import { quotient } from "../../stats/summary.ts";
import { byName, count, distinct, groupBy } from "../collections.ts";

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

export function workflowSummary(scores: readonly Score[]): WorkflowSummary {
  const workflows = scores.map((score) => score.workflow);
  const runsWith = (names: (workflow: Score["workflow"]) => string[]): [string, number][] =>
    [...groupBy(workflows.flatMap((workflow) => distinct(names(workflow))), (name) => name)]
      .map(([name, group]) => [name, group.length]);
  const firings = workflows.flatMap(({ skills_by_stage }) =>
    Object.entries(skills_by_stage).flatMap(([stage, packs]) =>
      Object.entries(packs).filter(([, skills]) => skills.length > 0).map(([pack, skills]) => ({
        stage,
        pack,
        skills,
      }))
    )
  );
  return {
    packs: runsWith(({ packs_fired }) => Object.keys(packs_fired))
      .map(([pack]) => ({
        pack,
        fired: count(workflows, ({ packs_fired }) => packs_fired[pack] === true),
      })),
    skills: [...groupBy(firings, ({ stage, pack }) => JSON.stringify([stage, pack])).values()].map((
      group,
    ) => ({
      ...group[0],
      runs: group.length,
      skills: distinct(group.flatMap(({ skills }) => skills)).sort(byName),
    })),
    early_coding: runsWith(({ early_coding }) => early_coding.map(({ stage }) => stage))
      .map(([stage, runs]) => ({ stage, runs })),
    skipped_stages: runsWith(({ skipped_stages }) => skipped_stages).map(([stage, runs]) => ({
      stage,
      runs,
    })),
    unresolved_skills: runsWith(({ unresolved_skills }) => unresolved_skills).map((
      [skill, runs],
    ) => ({ skill, runs })),
    po_fallbacks: count(scores, ({ po }) => po.fallbacks > 0),
  };
}

export function conformanceRates(scores: readonly Score[]): ConformanceRate[] {
  return [...groupBy(scores.flatMap((score) => score.conformance), ({ rule }) => rule)].map(
    ([rule, group]) => {
      const [held, broken] = ["held", "broken"].map((word) =>
        count(group, ({ result }) => result === word)
      );
      return {
        rule,
        held,
        broken,
        not_observable: group.length - held - broken,
        rate: quotient(held, held + broken),
      };
    },
  );
}
