import { countedPairs } from "../../analysis/sequential/reader.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import type { Terms } from "../../store/decisions.ts";
import { type Job, planJobs } from "../jobs.ts";
import { type Forecast, forecastOf } from "./forecast.ts";
import { armsAsked, register, type Request, termsFor } from "./register.ts";
import { StoredPairs } from "./stored_pairs.ts";

/** A decision that is ready to begin, or to go on. Nothing has been written for it yet. */
export interface OpenDecision {
  campaign: Campaign;
  request: Request;
  terms: Terms;
  pairs: StoredPairs;
  forecast: Forecast;
}

export async function openDecision(
  campaign: Campaign,
  request: Request,
): Promise<OpenDecision> {
  const terms = await termsFor(campaign, request);
  const pairs = new StoredPairs(terms, campaign);
  const pairsRead = Math.max(...pairs.standings.map(countedPairs));
  const forecast = forecastOf(campaign, terms, {
    budgetUsd: request.budgetUsd,
    pairsRead,
  });
  return { campaign, request, terms, pairs, forecast };
}

/** Checks all that the next stretch of pairs needs, and then registers the decision. */
export async function nextJobs({ campaign, request, terms, pairs }: OpenDecision): Promise<Job[]> {
  const arms = armsAsked(campaign, request);
  const entries = pairs.plannedEntries().map(({ arm, task, rep }) => {
    return { config: request.configs[arms.indexOf(arm)].name, task, rep };
  });
  const jobs = await planJobs(campaign, entries);
  await register(campaign, terms, jobs);
  return jobs;
}
