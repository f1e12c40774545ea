import { z } from "zod";
import { isScript } from "../../languages/file_kinds.ts";
import { sourceMatcher } from "../../store/source_files.ts";
import { startStopwatch } from "../../system/clock.ts";
import { globMatcher } from "../../system/globs.ts";
import { announce } from "../../system/progress.ts";
import type { MetricContext } from "../context.ts";
import { defineMetric } from "../metric.ts";
import { ACTIVE_MUTANT, seedBugs, type Seeding } from "./seeding.ts";
import { mutationTargets } from "./targets.ts";
import {
  type Mutation,
  mutationSchema,
  type SuiteRun,
  tryMutants,
  unmeasured,
} from "./try_mutants.ts";

async function seedChangedLines({ task, work, sandboxed }: MetricContext): Promise<Seeding> {
  const isSource = sourceMatcher(task.source);
  const isProtected = globMatcher(task.protect);
  const targets = await mutationTargets(
    { gitDir: work.repo, base: work.base, snapshot: work.snapshots.at(-1)! },
    (path) => isScript(path) && !work.isTest(path) && isSource(path) && !isProtected(path),
  );
  return targets.length > 0 ? await seedBugs(targets, { sandboxed }) : { files: [], mutants: [] };
}

async function measureMutation(context: MetricContext, seconds: number): Promise<Mutation> {
  const { suite } = context.task;
  if (!suite) return unmeasured(0, "the task has no suite");
  const { files, mutants } = await seedChangedLines(context);
  if (mutants.length === 0) {
    return unmeasured(0, "no changed line of JavaScript or TypeScript can take a bug");
  }
  announce(`Trying ${mutants.length} seeded bugs, for up to ${seconds} s...`);
  const seeded = new Map(files.map(({ name, content }) => [name, content]));
  using variant = await context.openVariant(suite, seeded);
  const runSuite: SuiteRun = async (mutant, limit) => {
    const env = mutant ? { [ACTIVE_MUTANT]: mutant } : undefined;
    const { green } = await variant.run({ env, seconds: limit });
    return green;
  };
  const stopwatch = startStopwatch();
  const limits = { seconds, suiteSeconds: suite.timeoutSeconds, now: stopwatch.seconds };
  return await tryMutants(mutants, runSuite, limits).finally(stopwatch.stop);
}

/** How many bugs, seeded in the changed lines, the worker's own tests catch. It takes minutes. */
export const mutation = defineMetric({
  name: "mutation",
  onRequest: true,
  options: z.object({
    mutationSeconds: z.number().positive().default(300).describe(
      "How long `finalize --mutation` goes on trying bugs",
    ),
  }),
  fields: z.object({ mutation: mutationSchema.nullable().default(null) }),

  async measure(context, { mutationSeconds }) {
    return { mutation: await measureMutation(context, mutationSeconds) };
  },

  values: [{
    key: "mutation_score",
    label: "seeded bugs caught",
    unit: "share",
    read: (fields) => fields.mutation?.score ?? null,
  }],
});
