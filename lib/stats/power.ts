import { binomial, normalQuantile } from "./distributions.ts";
import { exactP, type Stratum } from "./exact_p.ts";
import { seededRandom } from "./random.ts";
import { lookShares } from "./spending.ts";
import { sum } from "./summary.ts";

/** One planned comparison. */
export interface Trial {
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

interface Step {
  sizes: readonly Stratum<number>[];
  alpha: number;
  runs: number;
}

const NEGLIGIBLE = 1e-14;
/** Gives a power to within about two points. */
const DRAWS = 2000;
/** Above this many runs the test statistic is as good as normal, and the exact test is slow. */
const MOST_EXACT_RUNS = 600;

function stepsOf({ sizes, alpha, looks = [] }: Trial): Step[] {
  const step = (at: Step["sizes"], level: number): Step => ({
    sizes: at,
    alpha: level,
    runs: sum(at.map(({ candidate, baseline }) => candidate + baseline)),
  });
  if (looks.length === 0) return [step(sizes, alpha)];
  return lookShares(looks).map((share, i) =>
    step(sizes.map(() => ({ candidate: looks[i], baseline: looks[i] })), alpha * share)
  );
}

/** One task: follows the chance of every pair of pass counts that is still undecided. */
function enumerate(steps: readonly Step[], rates: Stratum<number>): number[] {
  let open = [[1]];
  return steps.map(({ sizes: [size], alpha }) => {
    const moreCandidate = binomial(size.candidate - (open.length - 1), rates.candidate);
    const moreBaseline = binomial(size.baseline - (open[0].length - 1), rates.baseline);
    const next = Array.from(
      { length: size.candidate + 1 },
      () => new Array<number>(size.baseline + 1).fill(0),
    );
    open.forEach((row, c) =>
      row.forEach((chance, b) => {
        if (chance < NEGLIGIBLE) return;
        moreCandidate.forEach((x, i) =>
          moreBaseline.forEach((y, j) => next[c + i][b + j] += chance * x * y)
        );
      })
    );
    let decided = 0;
    open = next.map((row, c) =>
      row.map((chance, b) => {
        if (chance < NEGLIGIBLE) return 0;
        const p = exactP([{
          candidate: { passes: c, n: size.candidate },
          baseline: { passes: b, n: size.baseline },
        }]);
        if (p > alpha) return chance;
        decided += chance;
        return 0;
      })
    );
    return decided;
  });
}

/** Several tasks have too many outcomes to list. */
function simulate(steps: readonly Step[], rates: Stratum<number>): number[] {
  const decided = steps.map(() => 0);
  const seeds = seededRandom(1);
  for (let draw = 0; draw < DRAWS; draw++) {
    const random = seededRandom(seeds() * 2 ** 32);
    const strata = steps[0].sizes.map(() => ({
      candidate: { passes: 0, n: 0 },
      baseline: { passes: 0, n: 0 },
    }));
    const stop = steps.findIndex(({ sizes, alpha }) => {
      strata.forEach((stratum, task) => {
        for (const side of ["candidate", "baseline"] as const) {
          for (const tally = stratum[side]; tally.n < sizes[task][side]; tally.n++) {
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

/** Of the candidate's passes beyond what no difference would give it; `limit` is where the test decides. */
function excessAt(
  { sizes, alpha }: Step,
  { candidate: p1, baseline: p0 }: Stratum<number>,
): { mean: number; variance: number; limit: number } {
  let [mean, variance, nullVariance] = [0, 0, 0];
  for (const { candidate: n1, baseline: n0 } of sizes) {
    const [n, v1, v0] = [n1 + n0, p1 * (1 - p1), p0 * (1 - p0)];
    const [weight, pooled] = [n1 * n0 / n, (n1 * p1 + n0 * p0) / n];
    mean += weight * (p1 - p0);
    variance += weight ** 2 * (v1 / n1 + v0 / n0);
    nullVariance += weight * (pooled * (1 - pooled) - (n1 * v1 + n0 * v0) / n ** 2) * n / (n - 1);
  }
  return { mean, variance, limit: 0.5 - normalQuantile(alpha / 2) * Math.sqrt(nullVariance) };
}

/** A large trial: the excess grows by a normal step from look to look. */
function approximate(steps: readonly Step[], rates: Stratum<number>): number[] {
  const excesses = steps.map((step) => excessAt(step, rates));
  const decided = steps.map(() => 0);
  const random = seededRandom(1);
  for (let draw = 0; draw < DRAWS; draw++) {
    let noise = 0;
    const stop = excesses.findIndex(({ mean, variance, limit }, i) => {
      // Evenly spaced draws for the first step leave a trial without looks free of sampling error.
      const z = normalQuantile(i === 0 ? (draw + 0.5) / DRAWS : random() || 0.5);
      noise += z * Math.sqrt(variance - (excesses[i - 1]?.variance ?? 0));
      return Math.abs(mean + noise) >= limit;
    });
    if (stop >= 0) decided[stop]++;
  }
  return decided.map((count) => count / DRAWS);
}

/** What to expect if these are the true pass rates on every task. Exact for a small trial of one task. */
export function outlook(trial: Trial, rates: Stratum<number>): Outlook {
  const steps = stepsOf(trial);
  const all = steps[steps.length - 1].runs;
  const decided =
    (all > MOST_EXACT_RUNS ? approximate : trial.sizes.length === 1 ? enumerate : simulate)(
      steps,
      rates,
    );
  return {
    power: sum(decided),
    runs: all - sum(decided.map((chance, i) => chance * (all - steps[i].runs))),
  };
}
