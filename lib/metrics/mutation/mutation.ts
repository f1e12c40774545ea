import { z } from "zod";
import { isScript } from "../../languages/file_kinds.ts";
import { sourceMatcher } from "../../store/source_files.ts";
import { startStopwatch } from "../../system/clock.ts";
import { globMatcher } from "../../system/globs.ts";
import { shortHash } from "../../system/hash.ts";
import { announce } from "../../system/progress.ts";
import type { MetricContext } from "../context.ts";
import { type CodeFinding, codeFindingSchema } from "../finding.ts";
import { defineMetric, measured } from "../metric.ts";
import { runNodeScript } from "../work/node_script.ts";
import SCRIPT from "./stryker.cjs" with { type: "text" };
import { mutationTargets, type Target } from "./targets.ts";

const STRYKER_PACKAGES = { "@stryker-mutator/instrumenter": "9.6.1" };

/** The variable by which Stryker's instrumented code switches one bug on. */
const ACTIVE_MUTANT = "__STRYKER_ACTIVE_MUTANT__";

interface Mutant {
  id: string;
  file: string;
  line: number;
  replacement: string;
}

interface Seeding {
  /** The targets with every bug compiled in, each behind a switch. */
  files: { name: string; content: string }[];
  mutants: Mutant[];
}

/** Has StrykerJS seed bugs in the changed lines. It reads none of the worker's config. */
function seedBugs(
  targets: readonly Target[],
  options: { sandboxed: boolean },
): Promise<Seeding> {
  const input = targets.map((target) => ({
    ...target,
    text: target.text.replace(/Stryker (disable|restore)/g, "$1"),
  }));
  return runNodeScript({ name: "StrykerJS", packages: STRYKER_PACKAGES, script: SCRIPT }, {
    input,
    ...options,
  });
}

const mutationSchema = z.looseObject({
  killed: z.number(),
  /** Those that were tried within the time, out of `seeded`. */
  total: z.number(),
  score: measured,
  complete: z.boolean(),
  seeded: z.number().optional(),
  survivors: z.array(codeFindingSchema).optional(),
  /** Why there is no score. */
  problem: z.string().optional(),
});

type Mutation = z.infer<typeof mutationSchema>;

/** Runs the suite with one bug switched on, or none, and says whether it was green in time. */
type SuiteRun = (mutant: string | null, seconds: number) => Promise<boolean>;

/** A bug that hangs the suite is caught. The margin keeps a busy machine from looking hung. */
function hangSeconds(usualSeconds: number): number {
  return 4 * usualSeconds + 10;
}

function unmeasured(seeded: number, problem: string): Mutation {
  return { killed: 0, total: 0, score: null, complete: false, seeded, problem };
}

/** Tries the bugs in a fixed, shuffled order, so that those tried in time are a fair sample. */
export async function tryMutants(
  mutants: readonly Mutant[],
  runSuite: SuiteRun,
  limits: { seconds: number; suiteSeconds: number; now?: () => number },
): Promise<Mutation> {
  const { now = () => performance.now() / 1000 } = limits;
  const started = now();
  if (!await runSuite(null, limits.suiteSeconds)) {
    return unmeasured(mutants.length, "the suite is not green without a bug");
  }
  const secondsEach = hangSeconds(now() - started);
  const shuffled = mutants.toSorted((a, b) => shortHash(a.id) < shortHash(b.id) ? -1 : 1);
  const survivors: CodeFinding[] = [];
  let total = 0;
  for (const { id, file, line, replacement } of shuffled) {
    if (now() - started >= limits.seconds) break;
    total += 1;
    if (await runSuite(id, secondsEach)) {
      survivors.push({ kind: "survived", file, line, detail: replacement.slice(0, 200) });
    }
  }
  // A bug may have left files behind that failed every later run, each looking like a catch.
  if (!await runSuite(null, limits.suiteSeconds)) {
    return unmeasured(mutants.length, "the suite does not stay green when run again");
  }
  const killed = total - survivors.length;
  survivors.sort((a, b) => a.file.localeCompare(b.file) || a.line! - b.line!);
  return {
    killed,
    total,
    score: total === 0 ? null : killed / total,
    complete: total === mutants.length,
    seeded: mutants.length,
    survivors,
  };
}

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
