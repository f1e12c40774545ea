// A question that is asked again and again. Each `--again` and `--since` is a campaign with a tag
// of its own, and so has its own budget, conditions and version of the CLI.

import type { Config } from "../../bench/config.ts";
import { armOf } from "../../run/plan/arm.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { comparing } from "../../run/plan/product_owner.ts";
import {
  allTerms,
  armsIn,
  armsToRun,
  decisionNamed,
  saveTerms,
  seriesOf,
  type Terms,
} from "../../store/decisions.ts";
import { withRunsLock } from "../../store/lease.ts";
import { RunIndex } from "../../store/run_index.ts";
import { UsageError } from "../../system/errors.ts";
import { announce } from "../../system/progress.ts";
import { listed } from "../../system/wording.ts";
import { holdVersions } from "../hold_version.ts";
import {
  armsAsked,
  benchTasks,
  compares,
  type DecisionRequest,
  registeredTerms,
  requireSameChoices,
  requireSameInputs,
} from "./register.ts";
import { changedArms } from "./restart.ts";
import { StoredPairs } from "./stored_pairs.ts";

export interface Asked {
  campaign: Campaign;
  request: DecisionRequest;
}

/** What a command line says of the decisions before it. */
export interface Sequel {
  again?: boolean;
  /** A number, or `last`, and the config whose stored runs are the baseline. */
  since?: { decision: string; config: Config };
}

function under({ campaign, request }: Asked, tag: string | null): Asked {
  const held = comparing({ ...campaign, tag }, request.configs);
  return {
    campaign: holdVersions(held, request.configs.map(({ name }) => name)),
    request: tag === campaign.tag ? request : { ...request, series: campaign.tag },
  };
}

function freeTag({ out, tag }: Campaign): string {
  const decisions = allTerms(out);
  const metas = new RunIndex(out).list().map(({ meta }) => meta);
  const taken = new Set([...decisions, ...metas].map((used) => used.tag));
  for (let number = decisions.length + 1;; number++) {
    const candidate = [tag, `d${number}`].filter(Boolean).join("-");
    if (!taken.has(candidate)) return candidate;
  }
}

/**
 * Whether the same command began this decision and was cut short, or now brings more money.
 * To begin anew would then throw away what it has paid for.
 */
async function isResumed(asked: Asked, terms: Terms): Promise<boolean> {
  if (terms.series === undefined) return false;
  const { campaign, request } = under(asked, terms.tag);
  const { reported_at_usd: reported } = terms;
  if (reported !== undefined) {
    if (request.budgetUsd <= reported) return false;
    if (new StoredPairs(terms, campaign).open.length === 0) return false;
  }
  try {
    const tasks = terms.since ? request.tasks : benchTasks(campaign, request);
    requireSameChoices(campaign, { ...request, tasks }, terms);
    await requireSameInputs(campaign, request, terms);
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
  return (await changedArms(campaign, request, terms)).length === 0;
}

function sinceOf(
  { campaign }: Asked,
  { terms, config }: { terms: Terms; config: Config },
): DecisionRequest["since"] {
  const arms = armsToRun(terms);
  const arm = [armOf(config, campaign).arm, config.name].find((name) => arms.includes(name));
  if (arm !== undefined) return { decision: terms.id, arm };
  throw new UsageError(
    `decision ${terms.id} has no runs of ${config.name}, only of ${listed(arms)}. ` +
      "`flowbench history` lists the others.",
  );
}

/** The request, with the stored runs that `--since` names. */
export async function withSince(asked: Asked, { again, since }: Sequel): Promise<Asked> {
  if (since === undefined) return asked;
  const { campaign, request } = asked;
  const { config } = since;
  const from = (terms: Terms): Asked => ({
    campaign,
    request: { ...request, since: sinceOf(asked, { terms, config }) },
  });
  if (since.decision.trim().toLowerCase() !== "last") {
    return from(decisionNamed(campaign.out, "since", since.decision));
  }
  const decisions = allTerms(campaign.out);
  const last = seriesOf(decisions, campaign.tag)
    .findLast((terms) => armsToRun(terms).some((arm) => arm.split("@")[0] === config.name));
  if (last === undefined) {
    throw new UsageError(
      `${campaign.out} holds no decision on ${config.name}. Make one first, or give its --out.`,
    );
  }
  // The last may be the very decision that this command began.
  const asBefore = last.since && from(decisions[last.since.decision - 1]);
  return asBefore && (!again || await isResumed(asBefore, last)) ? asBefore : from(last);
}

/** Finds the campaign that a `decide` belongs to: one that it goes on with or joins, or a new one. */
export async function placeDecision(typed: Asked, sequel: Sequel): Promise<Asked> {
  const asked = await withSince(typed, sequel);
  const { campaign, request } = asked;
  const series = seriesOf(allTerms(campaign.out), campaign.tag);
  const previous = series.findLast((terms) => compares(terms, armsAsked(campaign, request)));
  if (previous && !sequel.again) return under(asked, previous.tag);
  if (previous && await isResumed(asked, previous)) {
    announce(`Decision ${previous.id} is not finished, so --again goes on with it.`);
    return under(asked, previous.tag);
  }
  if (!sequel.again && !request.since) {
    return under(asked, (series.findLast(({ since }) => !since) ?? campaign).tag);
  }
  const { goal = previous?.goal ?? (request.since && "no-worse"), keep = previous?.keep } = request;
  // Stored runs are as many as their own decision's gap took.
  const ofStoredRuns = request.since && allTerms(campaign.out)[request.since.decision - 1];
  const { gap = (previous ?? ofStoredRuns)?.gap, saving = previous?.saving } = request;
  return under({ campaign, request: { ...request, goal, gap, saving, keep } }, freeTag(campaign));
}

/** Once a decision has given its report, `--again` begins another. Until then it resumes this one. */
export function markReported(
  { campaign, request, terms: own }: Asked & { terms: Terms },
  isReported: boolean,
): Promise<void> {
  return withRunsLock(campaign.out, () => {
    const terms = registeredTerms(campaign, armsIn(own));
    const reported_at_usd = isReported ? request.budgetUsd : undefined;
    if (terms?.series === undefined || terms.reported_at_usd === reported_at_usd) return;
    saveTerms(campaign.out, { ...terms, reported_at_usd });
  });
}
