import { binomial, normalQuantile } from "./distributions.ts";
import { exactP, type Stratum } from "./exact_p.ts";
import { seededRandom } from "./random.ts";
import { lookShares } from "./spending.ts";
import { sum } from "./summary.ts";

/** One planned comparison. */
export interface PlannedTest {
  /** Reps on each task. */
  sizes: readonly Stratum<number>[];
  alpha: number;
  /** Reps at each look, the last being every cell's size; none for a single test at the end. */
  looks?: readonly number[];
}

export interface Outlook {
  /** The chance of a verdict of `better` or `worse`. */
  power: number;
  /** Runs of both sides, on average, when a verdict ends the comparison. */
  runs: number;
}

/** One test of a trial, with the reps and runs made by then. */
interface PlannedLook {
  sizes: readonly Stratum<number>[];
  alpha: number;
  runs: number;
}

const NEGLIGIBLE = 1e-14;
/** Gives a power to within about two points. */
const DRAWS = 2000;
/** Above this many runs the test statistic is as good as normal, and the exact test is slow. */
const MOST_EXACT_RUNS = 600;

function plannedLooks({ sizes, alpha, looks = [] }: PlannedTest): PlannedLook[] {
  const lookAt = (at: PlannedLook["sizes"], level: number): PlannedLook => ({
    sizes: at,
    alpha: level,
    runs: sum(at.map(({ candidate, baseline }) => candidate + baseline)),
  });
  if (looks.length === 0) return [lookAt(sizes, alpha)];
  return lookShares(looks).map((share, i) =>
    lookAt(sizes.map(() => ({ candidate: looks[i], baseline: looks[i] })), alpha * share)
  );
}

/** The chance of each pair of pass counts, by the candidate's count and then the baseline's. */
type Chances = number[][];

/** The chances once the runs up to `size` have been added. */
function addRuns(before: Chances, size: Stratum<number>, rates: Stratum<number>): Chances {
  const moreCandidate = binomial(size.candidate - (before.length - 1), rates.candidate);
  const moreBaseline = binomial(size.baseline - (before[0].length - 1), rates.baseline);
  const after: Chances = Array.from(
    { length: size.candidate + 1 },
    () => new Array<number>(size.baseline + 1).fill(0),
  );
  for (const [candidate, row] of before.entries()) {
    for (const [baseline, chance] of row.entries()) {
      if (chance < NEGLIGIBLE) continue;
      for (let i = 0; i < moreCandidate.length; i++) {
        for (let j = 0; j < moreBaseline.length; j++) {
          after[candidate + i][baseline + j] += chance * moreCandidate[i] * moreBaseline[j];
        }
      }
    }
  }
  return after;
}

/** The chance of a verdict at each look, for one task: follows every outcome that is undecided. */
function enumerate(looks: readonly PlannedLook[], rates: Stratum<number>): number[] {
  let undecided: Chances = [[1]];
  return looks.map(({ sizes: [size], alpha }) => {
    let decided = 0;
    undecided = addRuns(undecided, size, rates).map((row, candidatePasses) =>
      row.map((chance, baselinePasses) => {
        if (chance < NEGLIGIBLE) return 0;
        const p = exactP([{
          candidate: { passes: candidatePasses, n: size.candidate },
          baseline: { passes: baselinePasses, n: size.baseline },
        }]);
        if (p > alpha) return chance;
        decided += chance;
        return 0;
      })
    );
    return decided;
  });
}

/** The same by simulation, since several tasks have too many outcomes to list. */
function simulate(looks: readonly PlannedLook[], rates: Stratum<number>): number[] {
  const decided = looks.map(() => 0);
  const seeds = seededRandom(1);
  for (let draw = 0; draw < DRAWS; draw++) {
    const random = seededRandom(seeds() * 2 ** 32);
    const strata = looks[0].sizes.map(() => ({
      candidate: { passes: 0, n: 0 },
      baseline: { passes: 0, n: 0 },
    }));
    const stop = looks.findIndex(({ sizes, alpha }) => {
      strata.forEach((stratum, task) => {
        for (const side of ["candidate", "baseline"] as const) {
          const tally = stratum[side];
          while (tally.n < sizes[task][side]) {
            tally.n++;
            if (random() < rates[side]) tally.passes++;
          }
        }
      });
      return exactP(strata) <= alpha;
    });
    if (stop >= 0) decided[stop]++;
  }
  return decided.map((count) => count / DRAWS);
}

/** The candidate's passes beyond those that it would get if the arms were equal. */
interface Excess {
  mean: number;
  variance: number;
  /** The excess at which the test gives a verdict. */
  limit: number;
}

function excessAt({ sizes, alpha }: PlannedLook, rates: Stratum<number>): Excess {
  const candidateVariance = rates.candidate * (1 - rates.candidate);
  const baselineVariance = rates.baseline * (1 - rates.baseline);
  let mean = 0;
  let variance = 0;
  let nullVariance = 0;
  for (const { candidate, baseline } of sizes) {
    const n = candidate + baseline;
    const weight = candidate * baseline / n;
    const pooled = (candidate * rates.candidate + baseline * rates.baseline) / n;
    const pooledVariance = (candidate * candidateVariance + baseline * baselineVariance) / n ** 2;
    mean += weight * (rates.candidate - rates.baseline);
    variance += weight ** 2 * (candidateVariance / candidate + baselineVariance / baseline);
    nullVariance += weight * (pooled * (1 - pooled) - pooledVariance) * n / (n - 1);
  }
  // The half is a continuity correction.
  return { mean, variance, limit: 0.5 - normalQuantile(alpha / 2) * Math.sqrt(nullVariance) };
}

/** The same for a large trial, in which the excess grows by a normal step from look to look. */
function approximate(looks: readonly PlannedLook[], rates: Stratum<number>): number[] {
  const excesses = looks.map((look) => excessAt(look, rates));
  const decided = looks.map(() => 0);
  const random = seededRandom(1);
  for (let draw = 0; draw < DRAWS; draw++) {
    let noise = 0;
    const stop = excesses.findIndex(({ mean, variance, limit }, i) => {
      // Draws at the first look are evenly spaced, so a single test has no sampling error.
      const z = normalQuantile(i === 0 ? (draw + 0.5) / DRAWS : random() || 0.5);
      noise += z * Math.sqrt(variance - (excesses[i - 1]?.variance ?? 0));
      return Math.abs(mean + noise) >= limit;
    });
    if (stop >= 0) decided[stop]++;
  }
  return decided.map((count) => count / DRAWS);
}

/** The chance that the trial ends with a verdict at each look. */
function verdictChances(looks: readonly PlannedLook[], rates: Stratum<number>): number[] {
  const { runs, sizes } = looks[looks.length - 1];
  if (runs > MOST_EXACT_RUNS) return approximate(looks, rates);
  return sizes.length === 1 ? enumerate(looks, rates) : simulate(looks, rates);
}

/** What to expect if these are the true pass rates on every task. */
export function outlook(trial: PlannedTest, rates: Stratum<number>): Outlook {
  const looks = plannedLooks(trial);
  const allRuns = looks[looks.length - 1].runs;
  const chances = verdictChances(looks, rates);
  const savedRuns = sum(chances.map((chance, i) => chance * (allRuns - looks[i].runs)));
  return { power: sum(chances), runs: allRuns - savedRuns };
}
