import { z } from "zod";
import type { ConformanceRules } from "../../bench/conformance_schema.ts";
import { type Conformance, conformanceSchema } from "../../store/score.ts";
import { defineMetric } from "../metric.ts";
import { checkRule, type Observation, type RuleOutcome } from "./check.ts";
import { observeMilestones } from "./observe.ts";

/** A rule gets the first of these results that any of its checks has. */
const PRECEDENCE: [RuleOutcome["result"], Conformance["result"]][] = [
  ["broken", "broken"],
  ["unknown", "not_observable"],
  ["held", "held"],
  ["idle", "not_observable"],
];

function combine(outcomes: readonly RuleOutcome[]): Pick<Conformance, "result" | "detail"> {
  for (const [kind, result] of PRECEDENCE) {
    const details = outcomes.filter((outcome) => outcome.result === kind).map(({ detail }) =>
      detail
    );
    if (details.length > 0) return { result, detail: [...new Set(details)].join("; ") };
  }
  return { result: "not_observable", detail: "" };
}

/** Each milestone is a session of its own, so each must keep the rules by itself. */
export function judgeRules(
  { rules, steps: names }: ConformanceRules,
  milestones: readonly Observation[],
): Conformance[] {
  return Object.entries(rules).map(([rule, checks]) => {
    const outcomes = milestones.flatMap((seen, index) => {
      const prefix = milestones.length > 1 ? `milestone ${index + 1}: ` : "";
      return checks
        .map((check) => checkRule(check, { seen, names }))
        .map(({ result, detail }) => ({ result, detail: prefix + detail }));
    });
    return { rule, ...combine(outcomes) };
  });
}

/**
 * Whether the worker kept the rules of its workflow. It uses the rules that the config has today:
 * like the oracle, they can be corrected after a run.
 */
export const conformance = defineMetric({
  name: "conformance",
  fields: z.object({ conformance: z.array(conformanceSchema).default([]) }),

  async measure({ task, work, run }) {
    if (run === null) return {};
    if (run.config === null) return { conformance: run.earlierScore?.conformance };
    const { conformance: rules, flow } = run.config;
    if (!rules) return {};
    const observed = await observeMilestones(run, { work, flow, testCommand: task.testCommand });
    return { conformance: judgeRules(rules, observed) };
  },

  remarks: (fields) =>
    fields.conformance
      .filter(({ result }) => result === "broken")
      .map(({ rule, detail }) => `Broke the rule ${rule}: ${detail}`),
});
