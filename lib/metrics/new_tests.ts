import { z } from "zod";
import type { CheckSpec } from "../bench/task_schema.ts";
import { isCode } from "../languages/file_kinds.ts";
import { quotient } from "../stats/summary.ts";
import { allEnded } from "../system/concurrency.ts";
import type { MetricContext, ReportedTest } from "./context.ts";
import { defineMetric } from "./metric.ts";
import { touchedPaths, undone } from "./work/work.ts";

const newTestsSchema = z.looseObject({
  /** The tests that pass on the worker's result, and that the base does not have. */
  added: z.number(),
  /** Those of them that also pass with the source as it was at the base. */
  pass_either_way: z.array(z.string()),
});

type NewTests = z.infer<typeof newTestsSchema>;

/** The suite's tests with the changes to `paths` undone. */
async function testsWithout(
  paths: readonly string[],
  { context, suite }: { context: MetricContext; suite: CheckSpec },
): Promise<ReportedTest[] | null> {
  using variant = await context.openVariant(suite, await undone(context.work, paths));
  const { tests } = await variant.run();
  return tests;
}

function passing(tests: readonly ReportedTest[]): string[] {
  return tests.filter(({ outcome }) => outcome === "passed").map(({ id }) => id);
}

async function judgeNewTests(context: MetricContext): Promise<NewTests | null> {
  const { task: { suite }, suiteTests, milestones, run, work } = context;
  if (!suite || !suiteTests || !run || !milestones.at(-1)!.passed) return null;
  const changed = touchedPaths(work);
  if (!changed.some(work.isTest)) return { added: 0, pass_either_way: [] };

  const source = changed.filter((path) => isCode(path) && !work.isTest(path));
  const atBase = testsWithout(changed, { context, suite });
  // Two suites that share a loopback could want the same port.
  if (!context.ownLoopback) await atBase;
  const [old, withoutChange] = await allEnded([atBase, testsWithout(source, { context, suite })]);
  if (old === null) return null;
  const oldIds = new Set(old.map(({ id }) => id));
  const added = passing(suiteTests).filter((id) => !oldIds.has(id));
  // With no report, the suite did not even build without the change.
  const stillPassing = new Set(passing(withoutChange ?? []));
  return { added: added.length, pass_either_way: added.filter((id) => stillPassing.has(id)) };
}

/** Whether a passing worker's new tests fail without its change. */
export const newTests = defineMetric({
  name: "new_tests",
  fields: z.object({ new_tests: newTestsSchema.nullable().default(null) }),
  measure: async (context) => ({ new_tests: await judgeNewTests(context) }),

  remarks({ new_tests }): string[] {
    const idle = new_tests?.pass_either_way ?? [];
    return idle.length > 0 ? [`New tests that pass without its change: ${idle.join(", ")}.`] : [];
  },

  values: [{
    key: "new_tests",
    label: "new tests",
    unit: "number",
    read: ({ new_tests }) => new_tests?.added ?? null,
  }, {
    key: "new_tests_failing_before",
    label: "new tests that fail without the change",
    unit: "share",
    read: ({ new_tests: tests }) =>
      tests && quotient(tests.added - tests.pass_either_way.length, tests.added),
  }],
});
