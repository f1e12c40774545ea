// A decision costs far more than drafting, and is only as good as its tasks' words.

import { join, relative } from "@std/path";
import type { Task } from "../../bench/task.ts";
import type { OpenDecision } from "../../campaign/decide/decide.ts";
import { registeredTerms } from "../../campaign/decide/register.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { allTerms, armsIn } from "../../store/decisions.ts";
import { untouchedTasks } from "../../store/mined.ts";
import { draftingPurpose } from "../../store/question_bill.ts";
import { loadRegistration } from "../../store/registration.ts";
import { announce } from "../../system/progress.ts";
import { dollars } from "../../system/text.ts";
import { listed, plural } from "../../system/wording.ts";
import { SOLVE } from "../check/solve_tasks.ts";
import { type Drafting, draftTasks } from "./draft_tasks.ts";

/** Runs under one prompt cannot be pooled with runs under another, so these keep their words. */
function tasksInUse(campaign: Campaign): Set<string> {
  const runs = campaign.earlierRuns().filter(({ tag }) => tag !== SOLVE);
  const registered = Object.keys(loadRegistration(campaign.out)?.tasks ?? {});
  const decided = allTerms(campaign.out).flatMap(({ tasks }) => tasks);
  return new Set([...runs.map(({ task }) => task), ...registered, ...decided]);
}

/** Those of a new decision's tasks whose words nobody has touched. None, once it has begun. */
export function tasksToDraft({ campaign, terms }: OpenDecision): Task[] {
  if (terms.since || registeredTerms(campaign, armsIn(terms))) return [];
  const inUse = tasksInUse(campaign);
  const untouched = untouchedTasks(campaign.bench, terms.tasks);
  const kept = untouched.map(({ name }) => name).filter((name) => inUse.has(name));
  if (kept.length > 0) {
    announce(`Not drafted, since other runs rest on their words: ${listed(kept)}.`);
  }
  return untouched.filter(({ name }) => !inUse.has(name));
}

/** Has the baseline's agent draft them, out of the decision's budget. */
export async function draftForDecision(
  tasks: readonly Task[],
  { decision, signal }: { decision: OpenDecision; signal: AbortSignal },
): Promise<Drafting> {
  const { campaign, request, forecast } = decision;
  announce(
    `Drafting the prompt and the brief of ${plural(tasks.length, "task")}, whose words nobody ` +
      "has touched. --no-draft leaves them as they are.",
  );
  const settings = { ...campaign.settings, budgetUsd: forecast.usd_left };
  const drafting = await draftTasks(tasks, {
    campaign: { ...campaign, settings },
    signal,
    purpose: draftingPurpose(campaign.tag),
    like: request.configs[0],
  });
  if (!campaign.rehearsal) {
    const place = (path: string): string => relative(".", join(campaign.bench.root, path));
    announce(
      `Drafting cost ${dollars(drafting.usd)}. Read the prompts in ${place("tasks/NAME.md")}, ` +
        `and the briefs in ${place("hidden/NAME/brief.md")}.`,
    );
  }
  return drafting;
}
