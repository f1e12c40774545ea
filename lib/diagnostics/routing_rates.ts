import { wilson } from "../stats/pass_rate.ts";
import { mean, sum } from "../stats/summary.ts";

/** How often a skill loaded on some prompts, with a 95% interval. */
export interface LoadRate {
  rate: number;
  low: number;
  high: number;
  prompts: number;
}

export interface SkillRouting {
  skill: string;
  /** On the prompts that should load it; null if there are none. */
  recall: LoadRate | null;
  /** On those that should not. */
  false_alarms: LoadRate | null;
  /** The prompts on which any probe went wrong. */
  missed: string[];
  wrongly_loaded: string[];
}

/** Each prompt, to the skills that each of its probes loaded. */
export type Choices = Map<string, string[][]>;

/** Probes of one prompt are not independent, so the interval counts each prompt once. */
function loadRate(shares: readonly number[]): LoadRate | null {
  const prompts = shares.length;
  if (prompts === 0) return null;
  return { rate: mean(shares), ...wilson({ passes: sum(shares), n: prompts }), prompts };
}

/** Prompts that have no probe are left out. */
export function routingOf(
  skill: string,
  prompts: { should: readonly string[]; shouldNot: readonly string[] },
  choices: Choices,
): SkillRouting {
  const probed = (texts: readonly string[]): string[] =>
    [...new Set(texts)].filter((text) => choices.get(text)?.length);
  const share = (text: string): number =>
    mean((choices.get(text) ?? []).map((loaded) => Number(loaded.includes(skill))));
  const should = probed(prompts.should);
  const shouldNot = probed(prompts.shouldNot);
  return {
    skill,
    recall: loadRate(should.map(share)),
    false_alarms: loadRate(shouldNot.map(share)),
    missed: should.filter((text) => share(text) < 1),
    wrongly_loaded: shouldNot.filter((text) => share(text) > 0),
  };
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

function describeRate(label: string, found: LoadRate | null): string[] {
  if (found === null) return [];
  const { rate, low, high, prompts } = found;
  const count = prompts === 1 ? "1 prompt" : `${prompts} prompts`;
  return [`${label} ${percent(rate)} (${percent(low)} to ${percent(high)}) on ${count}`];
}

export function describeRouting(routing: SkillRouting): string {
  const rates = [
    ...describeRate("recall", routing.recall),
    ...describeRate("false alarms", routing.false_alarms),
  ];
  return [
    `${routing.skill}: ${rates.join("; ") || "not probed"}`,
    ...routing.missed.map((text) => `  missed: ${JSON.stringify(text)}`),
    ...routing.wrongly_loaded.map((text) => `  false alarm: ${JSON.stringify(text)}`),
  ].join("\n");
}
