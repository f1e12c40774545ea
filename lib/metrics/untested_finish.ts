import { z } from "zod";
import { readSteps } from "./conformance/observe.ts";
import { defineMetric } from "./metric.ts";

/** Whether the worker finished without running the tests after its last edit of a source file. */
export const untestedFinish = defineMetric({
  name: "untested_finish",
  /** Null if a cap stopped the worker, or if its stream does not show its edits and commands. */
  fields: z.object({ untested_finish: z.boolean().nullable().default(null) }),

  measure({ task, run }) {
    if (run === null || run.stored.readDriver()!.caps.length > 0) return {};
    if (run.turns.some((turn) => turn.unreadable_lines > 0)) return {};
    const { steps, blindTo } = readSteps(run.stored, task.testCommand);
    const kinds = steps.flat().map((step) => step.kinds);
    const lastEdit = kinds.findLastIndex((ofStep) => ofStep.includes("code"));
    if (lastEdit === -1 || blindTo.includes("shell")) return {};
    return { untested_finish: !kinds.slice(lastEdit).flat().includes("tests") };
  },

  remarks: ({ untested_finish }) =>
    untested_finish ? ["Finished without running the tests after its last edit"] : [],
});
