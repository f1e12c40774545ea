import type { PairResult, Review } from "../../store/stored_review.ts";
import { wilson } from "../../stats/pass_rate.ts";
import { count, groupBy } from "../../system/collections.ts";
import type { Run } from "../dataset/dataset.ts";

/** A share of tasks, with its Wilson interval. */
export interface TaskShare {
  tasks: number;
  share: number;
  low: number;
  high: number;
}

/** On a task, the side that won more of its pairs is preferred. */
export interface Preference {
  config: string;
  /** Those with a judged pair. */
  tasks: number;
  candidate: TaskShare;
  baseline: TaskShare;
  tie: TaskShare;
}

/** `review` in results.json. */
export interface ReviewSummary extends Review {
  /** Empty unless the judge was accepted. */
  preferences: Preference[];
}

function sideOf(pairs: readonly PairResult[]): PairResult["preferred"] {
  const wins = count(pairs, ({ preferred }) => preferred === "candidate");
  const losses = count(pairs, ({ preferred }) => preferred === "baseline");
  if (wins === losses) return "tie";
  return wins > losses ? "candidate" : "baseline";
}

function preferenceOf(config: string, pairs: readonly PairResult[]): Preference {
  const sides = [...groupBy(pairs, ({ task }) => task).values()].map(sideOf);
  const shareOf = (wanted: PairResult["preferred"]): TaskShare => {
    const tasks = count(sides, (side) => side === wanted);
    return { tasks, share: tasks / sides.length, ...wilson({ passes: tasks, n: sides.length }) };
  };
  return {
    config,
    tasks: sides.length,
    candidate: shareOf("candidate"),
    baseline: shareOf("baseline"),
    tie: shareOf("tie"),
  };
}

/** A pair counts only while both of its runs still count, and still pass. */
export function summarizeReview(review: Review, runs: readonly Run[]): ReviewSummary {
  const starts = new Map(
    runs.filter((run) => run.passed).map((run) => [run.id, run.stored?.meta.started_at]),
  );
  const stillCounts = ({ candidate_run, baseline_run }: PairResult): boolean =>
    [candidate_run, baseline_run].every(({ id, started_at }) => starts.get(id) === started_at);
  const pairs = review.judge === "accepted" ? review.pairs.filter(stillCounts) : [];
  const byConfig = [...groupBy(pairs, ({ config }) => config)];
  const preferences = byConfig.map(([config, ofConfig]) => preferenceOf(config, ofConfig));
  return { ...review, pairs, preferences };
}
