// How far off a verdict is, if the pairs go on as they have gone.

import type { PairCounts } from "../../stats/betting.ts";
import { seededRandom } from "../../stats/random.ts";
import { Costs, type Evidence, type Question, verdictOn } from "./rule.ts";

/** Made-up pairs of two like configs. With these added, a few real ones do not pass for a trend. */
const PRIOR: PairCounts = { wins: 2, ties: 20, losses: 2 };

function drawPair(counts: PairCounts, random: () => number): keyof PairCounts {
  const [wins, ties, losses] = (["wins", "ties", "losses"] as const)
    .map((kind) => counts[kind] + PRIOR[kind]);
  const lot = random() * (wins + ties + losses);
  if (lot < wins) return "wins";
  return lot < wins + ties ? "ties" : "losses";
}

/** Each pair is drawn from all before it, made-up ones too, which carries the doubt about the rates. */
function playOn(
  evidence: Evidence,
  { question, most, random }: { question: Question; most: number; random: () => number },
): number {
  const { wins, ties, losses, costs, worstCosts } = evidence;
  const future: Evidence = {
    wins,
    ties,
    losses,
    costs: new Costs(costs),
    worstCosts: new Costs(worstCosts),
    rules: structuredClone(evidence.rules),
  };
  for (let pairs = 1; pairs < most; pairs++) {
    for (const counts of [future, ...future.rules.values()]) counts[drawPair(counts, random)]++;
    const lot = random();
    for (const side of ["costs", "worstCosts"] as const) {
      const seen = evidence[side].pairs;
      if (seen.length > 0) future[side].add(...seen[Math.floor(lot * seen.length)]);
    }
    if (verdictOn(future, question) !== "inconclusive") return pairs;
  }
  return most;
}

/** The further pairs that a verdict takes in each of some simulations, the fewest first. */
export function pairsToVerdict(
  evidence: Evidence,
  question: Question,
  { trials, most }: { trials: number; most: number },
): number[] {
  const random = seededRandom(1 + evidence.wins + evidence.ties + evidence.losses);
  return Array.from({ length: trials }, () => playOn(evidence, { question, most, random }))
    .sort((a, b) => a - b);
}
