import { titlesOf } from "../analysis/comparison/titles.ts";
import type { Analysis } from "../analysis/results.ts";
import type { Figures } from "../analysis/summaries/cells.ts";

/** The analysis for those who are sent the report: configs and tasks go by their titles. */
export function titled(analysis: Analysis): Analysis {
  const { results, runs } = analysis;
  const { arm, task } = titlesOf(runs);
  // A title says all that a label would.
  const ofArm = <T extends Figures>(figures: T): T => {
    const config = arm(figures.config);
    return { ...figures, config, label: config === figures.config ? figures.label : null };
  };
  const { review } = results;
  return {
    ...analysis,
    runs: runs.map((run) => ({ ...run, arm: arm(run.arm), task: task(run.task) })),
    results: {
      ...results,
      ...analysis.reworded({ arm, task }),
      baseline: arm(results.baseline),
      configs: results.configs.map(ofArm),
      cells: results.cells.map((cell) => ({ ...ofArm(cell), task: task(cell.task) })),
      review: review && {
        ...review,
        baseline: arm(review.baseline),
        preferences: review.preferences.map((one) => ({ ...one, config: arm(one.config) })),
        pairs: review.pairs.map((one) => ({
          ...one,
          config: arm(one.config),
          task: task(one.task),
        })),
      },
    },
  };
}
