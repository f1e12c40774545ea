import type { Stage } from "../../store/ledger.ts";
import { meanIfMostlyKnown, quotient, sum, sumIfKnown } from "../../stats/summary.ts";
import { count, groupBy } from "../../system/collections.ts";
import type { CostBasis, Stored } from "../dataset/dataset.ts";

export interface StageMean {
  stage: string;
  /** A subagent's time runs beside the worker's. The PO's dollars are no part of an arm's cost. */
  who: "worker" | "subagent" | "po";
  /** How many runs reached it. */
  runs: number;
  usd: number | null;
  tokens: number | null;
  wall_s: number | null;
}

function isIdle(stage: Stage): boolean {
  return stage.subagent && !stage.usd && stage.tokens === 0;
}

/** Means are over all runs with a ledger, even those that skip a stage, so the stages add up. */
export function stageMeans(
  all: readonly Stored[],
  view: "stages" | "commands" | "phases",
  basis: CostBasis,
): StageMean[] {
  const runs = all.filter((run) => run.stages !== null);
  if (runs.length === 0) return [];
  const parts = runs.flatMap((run) => run.stages![view].filter((stage) => !isIdle(stage)));
  const keyOf = (part: Stage): string => `${part.subagent} ${part.stage}`;
  // A run of unknown cost is left out of every stage's dollars, as it is of the mean run's.
  const usdOf = (key: string, { score, stages }: Stored): number | null => {
    if (score[basis] === null) return null;
    const inStage = stages![view].filter((part) => keyOf(part) === key);
    return sumIfKnown(inStage.map((part) => part[basis]));
  };
  const means = [...groupBy(parts, keyOf)].map(([key, group]): StageMean => ({
    stage: group[0].stage,
    who: group[0].subagent ? "subagent" : "worker",
    runs: group.length,
    usd: meanIfMostlyKnown(runs.map((run) => usdOf(key, run))),
    tokens: sum(group.map((part) => part.tokens)) / runs.length,
    wall_s: sum(group.map((part) => part.wall_s)) / runs.length,
  }));
  return [...means, {
    stage: "product owner",
    who: "po",
    runs: count(runs, (run) => run.score.usd_po || run.po_wall_s),
    usd: meanIfMostlyKnown(runs.map((run) => run.score.usd_po)),
    tokens: null,
    wall_s: quotient(sumIfKnown(runs.map((run) => run.po_wall_s)), runs.length),
  }];
}
