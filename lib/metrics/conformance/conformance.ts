import { z } from "zod";
import { conformanceSchema } from "../../store/score.ts";
import { defineMetric } from "../metric.ts";
import { judgeRules } from "./judge_rules.ts";
import { observeMilestones } from "./observe.ts";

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
