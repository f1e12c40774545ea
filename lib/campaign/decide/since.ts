// `decide --since`: a config's own stored runs as its baseline.

import { type Run, storedOf } from "../../analysis/dataset/dataset.ts";
import { loadAllRuns, type LoadedRun, selectRuns } from "../../analysis/dataset/load_runs.ts";
import { changedInputs, type FrozenInputs, inputsOfRun } from "../../analysis/frozen_inputs.ts";
import { PairOrder } from "../../analysis/sequential/order.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { allTerms, armsToRun, type Since, type Terms } from "../../store/decisions.ts";
import { UsageError } from "../../system/errors.ts";

/** The arm's scored runs in a decision's pairs, in the order that they were drawn in. */
function runsOf(terms: Terms, arm: string, loaded: readonly LoadedRun[]): Run[] {
  const order = new PairOrder(terms);
  return selectRuns(loaded, { tag: terms.tag }).runs
    .filter((run) => run.arm === arm && order.positionOf(run) !== null)
    .sort((a, b) => order.positionOf(a)! - order.positionOf(b)!);
}

/**
 * Each stored run serves in one pair only, or its luck would count twice. So that they last, the
 * decision's own are followed by those of earlier ones in which the config was the same.
 * Later ones would not do: they may have the very change that is looked for.
 */
export function storedBaseline(
  { out, rehearsal }: Campaign,
  { decision, arm }: Pick<Since, "decision" | "arm">,
  now: FrozenInputs,
): Since {
  const latestFirst = allTerms(out).slice(0, decision).reverse();
  const [named] = latestFirst;
  const held = { ...named.inputs, tasks: now.tasks };
  const loaded = loadAllRuns(out).filter(({ meta }) => meta?.rehearsal === rehearsal);
  const stored = latestFirst.filter((terms) => armsToRun(terms).includes(arm))
    .flatMap((terms) => storedOf(runsOf(terms, arm, loaded)));
  const runs = [...new Map(stored.map((run) => [run.folder, run])).values()]
    .filter((run) => Object.hasOwn(now.tasks, run.meta.task))
    .filter((run) => changedInputs(held, inputsOfRun(run)).length === 0)
    .map(({ meta: { tag, task, rep } }) => ({ tag, task, rep }));
  if (runs.length > 0) return { decision, arm, runs };
  throw new UsageError(
    `decision ${decision} has no scored run of ${arm} on a task as it is now. After a change to ` +
      "an oracle, score its runs again with `flowbench finalize`. Or name a later decision.",
  );
}
