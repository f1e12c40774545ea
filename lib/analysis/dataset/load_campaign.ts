// A campaign's dataset: its runs, with its decisions, the runs that they borrow, and its review.

import { allTerms, seriesOf, type Terms } from "../../store/decisions.ts";
import { type Review, StoredReview } from "../../store/stored_review.ts";
import { distinct } from "../../system/collections.ts";
import { messageOf } from "../../system/errors.ts";
import { announce } from "../../system/progress.ts";
import { PairOrder } from "../sequential/order.ts";
import { type Dataset, entryKey, type Excluded, type Run } from "./dataset.ts";
import {
  isExcluded,
  loadAllRuns,
  type LoadedRun,
  type Selection,
  selectRuns,
  UNKNOWN_SPEND,
} from "./load_runs.ts";

/** A damaged review must not stand between the runs and their verdict. */
function loadReview(out: string, tag: string | null): Review | null {
  try {
    return new StoredReview(out, tag).read();
  } catch (error) {
    announce(`warning: ${messageOf(error)}. \`flowbench review\` writes it anew.`);
    return null;
  }
}

/** The stored runs that are the baseline of `decide --since`, under that baseline's name. */
export function borrowedRuns(terms: Terms, loaded: readonly LoadedRun[]): (Run | Excluded)[] {
  const { since, baseline: arm } = terms;
  if (since === undefined) return [];
  const scored = new Map(
    loaded.flatMap(({ meta, outcome }) =>
      meta && !isExcluded(outcome) ? [[`${meta.tag} ${entryKey(outcome)}`, outcome]] : []
    ),
  );
  const order = new PairOrder(terms);
  return since.runs.map(({ tag, ...place }, position) => {
    const { task, rep } = order.entry(position, arm);
    const run = scored.get(`${tag} ${entryKey({ ...place, arm: since.arm })}`);
    if (run) return { ...run, arm, rep };
    const cause = "this stored run was deleted or retagged, or has lost its score";
    const id = `${task} of ${arm}`;
    return { id, task, config: arm, rep, status: "damaged", cause, ...UNKNOWN_SPEND };
  });
}

function campaignIn(
  loaded: readonly LoadedRun[],
  { selection, decisions }: { selection: Selection; decisions: readonly Terms[] },
): Dataset {
  const tag = selection.tag ?? null;
  // The runs of another decision are in its own report, and are no loss to this one.
  const elsewhere = new Set(decisions.map((terms) => terms.tag).filter((other) => other !== tag));
  const own = loaded.filter(({ meta }) => meta === null || !elsewhere.has(meta.tag));
  const dataset = selectRuns(own, selection);
  const decided = decisions.filter((terms) => terms.tag === tag);
  for (const terms of decided.filter(({ since }) => since)) {
    const begun = new Set(
      [...dataset.runs, ...dataset.excluded].map(({ task, rep }) => `${task} ${rep}`),
    );
    for (const run of borrowedRuns(terms, loaded)) {
      if (!begun.has(`${run.task} ${run.rep}`)) continue;
      if (isExcluded(run)) dataset.excluded.push(run);
      else dataset.runs.push(run);
    }
  }
  return { ...dataset, decided };
}

/** A dataset for each campaign that holds one of these decisions. */
export function campaignsOf(
  decisions: readonly Terms[],
  { loaded, rehearsal }: { loaded: readonly LoadedRun[]; rehearsal?: boolean },
): Dataset[] {
  return distinct(decisions.map(({ tag }) => tag))
    .map((tag) => campaignIn(loaded, { selection: { tag, rehearsal }, decisions }));
}

export function loadRuns(out: string, selection: Selection = {}): Dataset {
  const { tag = null, rehearsal } = selection;
  const [loaded, all] = [loadAllRuns(out), allTerms(out)];
  const { series = tag } = all.find((terms) => terms.tag === tag) ?? {};
  const decisions = seriesOf(all, series);
  const isInSeries = decisions.some((terms) => terms.series !== undefined);
  const dataset = campaignIn(loaded, { selection, decisions });
  return {
    ...dataset,
    series: isInSeries ? campaignsOf(decisions, { loaded, rehearsal }) : undefined,
    review: loadReview(out, tag),
  };
}
