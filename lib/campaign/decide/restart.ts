// When a config whose runs got no score is mended, its part of the decision begins anew.

import { most } from "../../stats/summary.ts";
import { armsIn, loadTerms, saveTerms, type Terms } from "../../store/decisions.ts";
import { changedInputs } from "../../analysis/frozen_inputs.ts";
import { plural } from "../../system/wording.ts";
import type { Config } from "../../bench/config.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { planRun } from "../../run/plan/plan_run.ts";
import { conditionDifferences } from "../../store/identity.ts";
import { withRunsLock } from "../../store/lease.ts";
import { retag } from "../../store/move.ts";
import { isGivenUp } from "../../store/retries.ts";
import { type IndexedRun, RunIndex } from "../../store/run_index.ts";
import { announce } from "../../system/progress.ts";
import {
  armsAsked,
  type DecisionRequest,
  inputsOf,
  registeredTerms,
  requireSameChoices,
} from "./register.ts";
import { StoredPairs } from "./stored_pairs.ts";

interface Arm {
  name: string;
  config: Config;
  /** Its runs in the decision's rounds, the latest last, also if they were retagged since. */
  runs: IndexedRun[];
}

function armsWithRuns(campaign: Campaign, request: DecisionRequest, terms: Terms): Arm[] {
  const made = [...new RunIndex(campaign.out).current().values()]
    .filter(({ meta }) => (meta.retags[0] ? meta.retags[0].from : meta.tag) === campaign.tag)
    .filter(({ meta }) => terms.tasks.includes(meta.task))
    .filter(({ meta }) => meta.rep > (terms.skipped_reps[meta.arm] ?? 0))
    .sort((a, b) => a.meta.started_at.localeCompare(b.meta.started_at));
  return armsAsked(campaign, { configs: request.configs }).map((name, index) => (
    { name, config: request.configs[index], runs: made.filter(({ meta }) => meta.arm === name) }
  ));
}

/** Whether it would now be run under other conditions than its latest run was. */
async function hasChanged({ config, runs }: Arm, campaign: Campaign): Promise<boolean> {
  const latest = runs.at(-1)?.meta;
  if (latest === undefined) return false;
  const now = await planRun(campaign, { config, task: campaign.bench.task(latest.task) });
  return conditionDifferences(latest.conditions, now.conditions).length > 0;
}

export async function changedArms(
  campaign: Campaign,
  request: DecisionRequest,
  terms: Terms,
): Promise<Arm[]> {
  const changed = [];
  for (const arm of armsWithRuns(campaign, request, terms)) {
    if (await hasChanged(arm, campaign)) changed.push(arm);
  }
  return changed;
}

/** No verdict may rest on its runs, and they must have given the user cause to mend it. */
function mayRestart({ name, runs }: Arm, campaign: Campaign, terms: Terms): boolean {
  const { out, tag } = campaign;
  const failed = runs.filter(isGivenUp);
  const decisions = loadTerms(out, tag).filter((one) => armsIn(one).includes(name));
  if (failed.length === 0 || decisions.length > 1) return false;
  const standings = new StoredPairs(terms, campaign).standings
    .filter(({ candidate }) => name === candidate || name === terms.baseline);
  if (standings.some(({ verdict }) => verdict !== "inconclusive")) return false;
  return standings.some(({ deadEnd }) => deadEnd === "void pairs") ||
    failed.some(({ meta }) => meta.tag !== tag) ||
    runs.every(({ score }) => score?.status !== "scored");
}

/** Runs under the old conditions cannot be pooled with the new ones. Their spend still counts. */
async function setRunsAside({ name }: Arm, { out, tag }: Campaign): Promise<void> {
  const newTag = `mended-${Date.now()}`;
  const runs = [...new RunIndex(out).current().values()]
    .filter(({ meta }) => meta.arm === name && meta.tag === tag);
  for (const { folder } of runs) await retag(folder, { tag: newTag, reason: `${name} was mended` });
  const kept = runs.length > 0
    ? ` Its ${plural(runs.length, "earlier run")} now have the tag ${newTag}.`
    : "";
  announce(`${name} was changed after its runs got no score, so it begins anew.${kept}`);
}

/** It does nothing if anything else has changed too. That is refused when the decision is opened. */
export async function restartMendedArms(
  campaign: Campaign,
  request: DecisionRequest,
): Promise<void> {
  const terms = registeredTerms(campaign, armsAsked(campaign, request));
  if (terms === undefined) return;
  requireSameChoices(campaign, request, terms);
  const arms = armsWithRuns(campaign, request, terms);
  if (!arms.some(({ runs }) => runs.some(isGivenUp))) return;
  const mended = await changedArms(campaign, request, terms);
  if (mended.length === 0 || !mended.every((arm) => mayRestart(arm, campaign, terms))) return;
  const inputs = await inputsOf(campaign, request, terms.tasks);
  if (changedInputs(terms.inputs, { tasks: inputs.tasks, packs: {} }).length > 0) return;

  const skipped_reps = { ...terms.skipped_reps };
  for (const arm of mended) {
    await setRunsAside(arm, campaign);
    skipped_reps[arm.name] = most(arm.runs.map(({ meta }) => meta.rep));
  }
  await withRunsLock(
    campaign.out,
    () => saveTerms(campaign.out, { ...terms, inputs, skipped_reps }),
  );
}
