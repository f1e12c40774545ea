import { z } from "zod";
import { shortHash } from "../../system/hash.ts";
import { type CodeFinding, codeFindingSchema } from "../finding.ts";
import { measured } from "../metric.ts";
import type { Mutant } from "./seeding.ts";

export const mutationSchema = z.looseObject({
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

export type Mutation = z.infer<typeof mutationSchema>;

/** Runs the suite with one bug switched on, or none, and says whether it was green in time. */
export type SuiteRun = (mutant: string | null, seconds: number) => Promise<boolean>;

/** A bug that hangs the suite is caught. The margin keeps a busy machine from looking hung. */
function hangSeconds(usualSeconds: number): number {
  return 4 * usualSeconds + 10;
}

export function unmeasured(seeded: number, problem: string): Mutation {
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
