import { draftForDecision, tasksToDraft } from "../lib/authoring/draft/before_deciding.ts";
import { nextJobs, type OpenDecision, openDecision } from "../lib/campaign/decide/decide.ts";
import {
  armsAsked,
  type DecisionRequest,
  registeredTerms,
} from "../lib/campaign/decide/register.ts";
import { restartMendedArms } from "../lib/campaign/decide/restart.ts";
import { StoredPairs } from "../lib/campaign/decide/stored_pairs.ts";
import { holdVersions } from "../lib/campaign/hold_version.ts";
import { type Job, needOf } from "../lib/campaign/jobs.ts";
import type { Schedule } from "../lib/campaign/schedule.ts";
import { requireSlurm } from "../lib/campaign/slurm/job_array.ts";
import type { Campaign } from "../lib/run/plan/campaign.ts";
import { comparing } from "../lib/run/plan/product_owner.ts";
import { type Goal, GOALS } from "../lib/store/decisions.ts";
import { RunIndex } from "../lib/store/run_index.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { MOST_JOBS } from "../lib/system/limits.ts";
import { matchName, unknownName } from "../lib/system/suggest.ts";
import { plural } from "../lib/system/wording.ts";
import type { Args, Command } from "../lib/ui/command.ts";
import { outlookText } from "../lib/ui/decision_view.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { RUN_FLAGS } from "../lib/ui/run_flags.ts";
import { choicesOf, DECISION_FLAGS, followDecision } from "./shared/follow_decision.ts";
import { CAMPAIGN_FLAGS, runElement, submit } from "./shared/lanes.ts";
import { campaignOf } from "./shared/open_campaign.ts";

function goalOf(text: string | undefined): Goal | undefined {
  if (text === undefined) return undefined;
  const goal = matchName(text, GOALS);
  if (goal === undefined) throw new UsageError(`--goal: ${unknownName("goal", text, GOALS)}`);
  return goal as Goal;
}

function requestOf(args: Args, { bench, settings }: Campaign): DecisionRequest {
  if (settings.budgetUsd === undefined) {
    throw new UsageError("say how much it may spend, as in --budget 300.");
  }
  return {
    configs: args.positionals.map((name) => bench.config(name)),
    budgetUsd: settings.budgetUsd,
    goal: goalOf(args.values.goal),
    fresh: args.switches.fresh,
    ...choicesOf(args, bench),
  };
}

function elementSchedule(args: Args, campaign: Campaign, job: Job): Schedule {
  const terms = registeredTerms(campaign, armsAsked(campaign, requestOf(args, campaign)));
  if (terms === undefined) {
    throw new UsageError("--element is for the jobs that --slurm submits. Use --slurm.");
  }
  return new StoredPairs(terms, campaign).scheduleFor([job]);
}

/** Reads the bench as it is now. */
async function decisionOf(args: Args): Promise<OpenDecision> {
  const opened = await campaignOf(args);
  const request = requestOf(args, opened);
  const campaign = holdVersions(
    comparing(opened, request.configs),
    request.configs.map(({ name }) => name),
  );
  if (!args.switches.forecast) await restartMendedArms(campaign, request);
  return await openDecision(campaign, request);
}

async function submitDecision(args: Args, decision: OpenDecision): Promise<number> {
  const { campaign, request } = decision;
  note(outlookText(decision));
  const planned = await nextJobs(decision);
  const runs = new RunIndex(campaign.out).current();
  const firstLeftOut = planned.filter(({ key }) => needOf(runs.get(key)) !== "nothing")[MOST_JOBS];
  const jobs = firstLeftOut ? planned.slice(0, planned.indexOf(firstLeftOut)) : planned;
  const words = ["decide", ...request.configs.map(({ name }) => name)];
  const code = await submit(args, { campaign, jobs, words });
  note("When the job has ended, run this again: it gives the report, or submits more pairs.");
  return code;
}

export const command: Command = {
  usage: "BASELINE CANDIDATE… --budget USD",
  details: "Runs the configs in pairs over the bench's tasks, stops each candidate as soon as " +
    "its verdict is in, and writes the report.\n" +
    "Run it again to resume, or with a higher --budget to go on: no finished run is repeated.",
  positionals: [2, Infinity],
  flags: {
    "goal": {
      value: "GOAL",
      help: "better: passes more often; cheaper: costs less and is no worse; " +
        "no-worse: is as good and no dearer; default: better",
    },
    "gate": { help: "exit 1 unless every candidate meets the goal" },
    "fresh": { help: "use none of the baseline's earlier runs" },
    "no-draft": {
      help: "do not first have the agent draft the tasks whose words nobody has touched",
    },
    "forecast": { help: "say what the budget can decide, and spend nothing" },
    ...CAMPAIGN_FLAGS,
    ...RUN_FLAGS,
    ...DECISION_FLAGS,
  },
  async run(args: Args): Promise<number> {
    const { gate, slurm, forecast } = args.switches;
    if (args.values.element) {
      return await runElement(args, (campaign, job) => elementSchedule(args, campaign, job));
    }
    if (slurm && gate) {
      throw new UsageError("--slurm ends before the verdict. Use `analyze --gate` afterwards.");
    }
    if (slurm) requireSlurm();
    let decision = await decisionOf(args);
    const untouched = args.switches["no-draft"] ? [] : tasksToDraft(decision);
    if (untouched.length > 0 && !forecast) {
      await draftForDecision(untouched, { decision, signal: interruptSignal() });
      decision = await decisionOf(args);
    }
    if (forecast) {
      const result = { forecast: decision.forecast, rehearsal: decision.campaign.rehearsal };
      if (untouched.length > 0) note(`It would first draft ${plural(untouched.length, "task")}.`);
      printResult(args, result, outlookText(decision));
      return EXIT.done;
    }
    if (slurm && decision.pairs.open.length > 0) return await submitDecision(args, decision);

    const { result, comparisons, text, code } = await followDecision(decision, { gate });
    printResult(args, result, text);
    const failed = comparisons.filter((comparison) => !comparison.gate.survives);
    if (!gate || code !== EXIT.done || failed.length === 0) return code;
    note(`The gate fails: ${failed.map(({ config }) => config).join(", ")} did not survive.`);
    return EXIT.failed;
  },
};
