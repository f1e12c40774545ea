import type { Verdict } from "../../lib/analysis/sequential/rule.ts";
import { ALPHA } from "../../lib/stats/distributions.ts";
import { exactP } from "../../lib/stats/exact_p.ts";
import type { Tally } from "../../lib/stats/pass_rate.ts";
import { seededRandom } from "../../lib/stats/random.ts";
import { mean } from "../../lib/stats/summary.ts";
import { DEFAULT_SAVING } from "../../lib/store/decisions.ts";
import { count } from "../../lib/system/collections.ts";
import { simulateDecision } from "../../tests/support/simulated_decision.ts";
import type { Figure } from "./measure.ts";

/** Sixty tasks in seven groups. Each list of pass rates has one for each group. */
const GROUP_SIZES = [7, 3, 8, 8, 10, 19, 5];
const BASELINE = [0, 0, 0.2, 0.5, 0.8, 1, 1];
const GAIN = [0, 0.8, 0.6, 0.8, 1, 1, 0.8];

const SCENARIOS: { name: string; rates: number[]; right: Verdict; saving: number }[] = [
  { name: "same", rates: BASELINE, right: "no-gain", saving: 0.5 },
  { name: "gain", rates: GAIN, right: "better", saving: 0.35 },
  { name: "big gain", rates: [0.4, 0.8, 0.8, 1, 1, 1, 1], right: "better", saving: 0.68 },
  { name: "harm", rates: [0, 0, 0, 0.2, 0.5, 1, 0.6], right: "no-gain", saving: 0.78 },
];

const TRIALS = 4000;
/** At $1 a run. */
const BUDGET_USD = 360;
/** With so many, the fixed test finds the gain as often as `decide` does. The output shows both. */
const FIXED_PAIRS = 123;

const GROUP_OF_TASK = GROUP_SIZES.flatMap((size, group) => new Array<number>(size).fill(group));

function trial(rates: readonly number[], random: () => number): { verdict: Verdict; usd: number } {
  const { standings, runs } = simulateDecision({
    baseline: "baseline",
    candidates: ["candidate"],
    tasks: GROUP_OF_TASK.map((_, task) => String(task)),
    goal: "better",
    gap: 0.15,
    saving: DEFAULT_SAVING,
    registered_at: "",
    seed: Math.floor(random() * 2 ** 32),
    skipped_reps: {},
  }, {
    lanes: 1,
    runs: BUDGET_USD,
    play({ arm, task }) {
      const rate = (arm === "baseline" ? BASELINE : rates)[GROUP_OF_TASK[Number(task)]];
      return { passed: random() < rate, seconds: 1 };
    },
  });
  return { verdict: standings[0].verdict, usd: runs };
}

/** Whether the fixed test finds the gain. The pairs beyond whole rounds go to random tasks. */
function fixedTrial(random: () => number): boolean {
  const tasks = GROUP_OF_TASK.map((group) => ({ group, lot: random() }));
  const strata = tasks.sort((a, b) => a.lot - b.lot).map(({ group }, place) => {
    const n = Math.ceil((FIXED_PAIRS - place) / tasks.length);
    const tally = (rate: number): Tally => {
      return { n, passes: count(Array.from({ length: n }, random), (draw) => draw < rate) };
    };
    return { candidate: tally(GAIN[group]), baseline: tally(BASELINE[group]) };
  });
  return exactP(strata) <= ALPHA;
}

export function decide(): Promise<Figure[]> {
  const dice = seededRandom(1);
  const fixed = Array.from({ length: TRIALS }, () => fixedTrial(dice));
  const fixedShare = 100 * count(fixed, Boolean) / TRIALS;
  return Promise.resolve(SCENARIOS.map(({ name, rates, right, saving }) => {
    const random = seededRandom(1);
    const trials = Array.from({ length: TRIALS }, () => trial(rates, random));
    const share = 100 * count(trials, ({ verdict }) => verdict === right) / TRIALS;
    return {
      work: `decide on ${name}: ${right} in ${share.toFixed(1)}%`,
      ours: mean(trials.map(({ usd }) => usd)),
      baseline: `a fixed matrix: gain found in ${fixedShare.toFixed(1)}%`,
      theirs: 2 * FIXED_PAIRS,
      unit: "USD",
      goal: 1 - saving,
    };
  }));
}
