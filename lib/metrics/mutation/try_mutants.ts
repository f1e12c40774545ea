import type { Finding, TrustScore } from "../../runs/trust.ts";
import { shortHash } from "../../system/hash.ts";
import type { Mutant } from "./seeding.ts";

export type Mutation = NonNullable<TrustScore["mutation"]>;

/** Runs the worker's suite with one bug switched on, or none. A suite that runs out of time is not green. */
export type SuiteRun = (mutant: string | null, seconds: number) => Promise<boolean>;

/** A bug that makes the suite hang is caught. The margin keeps a busy machine from looking like a hang. */
const hangSeconds = (usual: number): number => 4 * usual + 10;

export function unmeasured(seeded: number, problem: string): Mutation {
  return { killed: 0, total: 0, score: null, complete: false, seeded, problem };
}

/** Tries the bugs in a fixed, scattered order, so that those tried within the time are a fair sample. */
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
  const patience = hangSeconds(now() - started);
  const survivors: Finding[] = [];
  let total = 0;
  for (
    const { id, file, line, replacement } of mutants.toSorted((a, b) =>
      shortHash(a.id) < shortHash(b.id) ? -1 : 1
    )
  ) {
    if (now() - started >= limits.seconds) break;
    total += 1;
    if (await runSuite(id, patience)) {
      survivors.push({
        kind: "survived",
        file,
        line,
        detail: replacement.slice(0, 200),
      });
    }
  }
  // A bug that left files behind could have made every later run fail, each looking like a catch.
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
