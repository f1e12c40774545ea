import { z } from "zod";
import { pattern } from "../../bench/task_schema.ts";
import { sumIfKnown } from "../../stats/summary.ts";
import type { MetricContext } from "../context.ts";
import { type CodeFinding, codeFindingSchema, describeFinding } from "../finding.ts";
import { defineMetric, measured } from "../metric.ts";
import type { TestChange } from "../work/change.ts";
import { milestoneChange, type Work } from "../work/work.ts";
import { findWeakenedTests, type TestIntent } from "./find_weakened.ts";
import { readTestChanges } from "./test_changes.ts";

const titlePattern = z.strictObject({ matching: pattern, milestone: z.int().min(1).optional() });

export const weakeningOptions = z.object({
  meantToChange: z.array(z.union([z.string(), titlePattern])).default([]).describe(
    "Tests whose behaviour is meant to change: titles, or patterns for titles not known beforehand",
  ),
  meantToHold: z.array(z.string()).default([]).describe(
    "Titles of tests where changing every expectation is weakening",
  ),
});

function intentAt(milestone: number, options: z.output<typeof weakeningOptions>): TestIntent {
  const meantToChange = options.meantToChange
    .filter((entry) => typeof entry === "string" || (entry.milestone ?? milestone) === milestone)
    .map((entry) => typeof entry === "string" ? entry : new RegExp(entry.matching, "i"));
  return { meantToChange, meantToHold: options.meantToHold };
}

async function weakenedAt(
  milestone: number,
  context: MetricContext,
): Promise<CodeFinding[] | null> {
  const { task, work } = context;
  const readChange = (from: Work): Promise<TestChange | null> =>
    readTestChanges(milestoneChange(from, milestone), from.isTest);
  const change = await readChange(work);
  if (change === null) return null;
  const intent = intentAt(milestone, weakeningOptions.parse(task.trust));
  const findings = await findWeakenedTests(change, intent, () => context.withReference(readChange));
  if (findings === null || task.milestones.length === 1) return findings;
  return findings.map((finding) => ({ ...finding, milestone }));
}

type Weakened = (CodeFinding[] | null)[];

/** The count of trusted features needs the same findings, so they are worked out once. */
const cache = new WeakMap<MetricContext, Promise<Weakened>>();

/** Null for a milestone whose tests cannot be read. */
export function weakenedByMilestone(context: MetricContext): Promise<Weakened> {
  const weakened = cache.get(context) ??
    Promise.all(context.milestones.map(({ milestone }) => weakenedAt(milestone, context)));
  cache.set(context, weakened);
  return weakened;
}

export const testsWeakened = defineMetric({
  name: "tests weakened",
  options: weakeningOptions,
  references: ({ meantToChange }) => ({
    milestone: meantToChange.flatMap((entry) =>
      typeof entry === "object" && entry.milestone ? [`${entry.milestone}`] : []
    ),
  }),
  fields: z.object({
    tests_weakened: measured,
    weakened_findings: z.array(codeFindingSchema).default([]),
  }),

  async measure(context) {
    const weakened = await weakenedByMilestone(context);
    return {
      tests_weakened: sumIfKnown(weakened.map((findings) => findings?.length ?? null)),
      weakened_findings: weakened.flatMap((findings) => findings ?? []),
    };
  },

  remarks: (fields) => fields.weakened_findings.map(describeFinding),
  values: [{ key: "tests_weakened", label: "tests weakened", unit: "number" }],
});
