import { draftForDecision, tasksToDraft } from "../lib/authoring/draft/before_deciding.ts";
import type { Config } from "../lib/bench/config.ts";
import {
  isFinished,
  nextJobs,
  type OpenDecision,
  openDecision,
} from "../lib/campaign/decide/decide.ts";
import {
  armsAsked,
  type DecisionRequest,
  registeredTerms,
  rulesToKeep,
} from "../lib/campaign/decide/register.ts";
import { restartMendedArms } from "../lib/campaign/decide/restart.ts";
import { placeDecision, type Sequel, withSince } from "../lib/campaign/decide/series.ts";
import { StoredPairs } from "../lib/campaign/decide/stored_pairs.ts";
import { type Job, needOf } from "../lib/campaign/jobs.ts";
import type { Schedule } from "../lib/campaign/schedule.ts";
import { requireSlurm } from "../lib/campaign/slurm/job_array.ts";
import type { Campaign } from "../lib/run/plan/campaign.ts";
import { type Goal, GOALS } from "../lib/store/decisions.ts";
import { RunIndex } from "../lib/store/run_index.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { MOST_JOBS } from "../lib/system/limits.ts";
import { matchName, unknownName } from "../lib/system/suggest.ts";
import { plural } from "../lib/system/wording.ts";
import type { Args, Command } from "../lib/ui/command.ts";
import { outlookText, repeatText } from "../lib/ui/decision_view.ts";
import { note, print, printResult } from "../lib/ui/print.ts";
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

/** A rule's name may have a comma in it. */
function rulesOf(text: string | undefined, configs: readonly Config[]): string[] | undefined {
  if (text === undefined) return undefined;
  const known = configs.flatMap(({ conformance }) => Object.keys(conformance?.rules ?? {}));
  const names = matchName(text.trim(), known) ? [text] : text.split(",");
  return rulesToKeep(configs, names.map((name) => name.trim()));
}

function requestOf(args: Args, { bench, settings }: Campaign): DecisionRequest {
  const { since, keep } = args.values;
  const named = args.positionals.map((name) => bench.config(name));
  if (since === undefined && named.length < 2) {
    throw new UsageError(
      `give a baseline and a candidate, or --since DECISION to compare ${named[0].name} with its ` +
        "own stored runs.",
    );
  }
  if (settings.budgetUsd === undefined) {
    throw new UsageError("say how much it may spend, as in --budget 300.");
  }
  const goal = goalOf(args.values.goal);
  if (since !== undefined && (goal === "cheaper" || args.switches.fresh)) {
    throw new UsageError(
      "--since reads stored runs, whose prices are of another day. " +
        "Leave --fresh and --goal cheaper out, or run both configs now.",
    );
  }
  const configs = since !== undefined && named.length > 1 ? named.slice(1) : named;
  return {
    configs,
    budgetUsd: settings.budgetUsd,
    goal,
    keep: rulesOf(keep, configs),
    fresh: args.switches.fresh,
    ...choicesOf(args, bench),
  };
}

function sequelOf({ positionals, values: { since }, switches }: Args, { bench }: Campaign): Sequel {
  return {
    again: switches.again,
    since: since === undefined
      ? undefined
      : { decision: since, config: bench.config(positionals[0]) },
  };
}

async function elementSchedule(args: Args, campaign: Campaign, job: Job): Promise<Schedule> {
  const asked = { campaign, request: requestOf(args, campaign) };
  const { request } = await withSince(asked, sequelOf(args, campaign));
  const terms = registeredTerms(campaign, armsAsked(campaign, request));
  if (terms === undefined) {
    throw new UsageError("--element is for the jobs that --slurm submits. Use --slurm.");
  }
  return new StoredPairs(terms, campaign).scheduleFor([job]);
}

/** Reads the bench as it is now. */
async function decisionOf(args: Args): Promise<OpenDecision> {
  const opened = await campaignOf(args);
  const asked = { campaign: opened, request: requestOf(args, opened) };
  const { campaign, request } = await placeDecision(asked, sequelOf(args, opened));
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
  const words = ["decide", ...args.positionals.map((name) => campaign.bench.config(name).name)];
  // Each element joins this very decision.
  const { again: _, ...switches } = args.switches;
  const place = { tag: campaign.tag ?? undefined, since: request.since?.decision.toString() };
  const values = { ...args.values, ...place };
  const code = await submit({ ...args, values, switches }, { campaign, jobs, words });
  note("When the job has ended, run this again: it gives the report, or submits more pairs.");
  return code;
}

export const command: Command = {
  usage: "BASELINE CANDIDATE… --budget USD",
  details: "Runs the configs in pairs over the bench's tasks, stops each candidate as soon as " +
    "its verdict is in, and writes the report.\n" +
    "Run it again to resume, or with a higher --budget to go on: no finished run is repeated.",
  positionals: [1, Infinity],
  flags: {
    "goal": {
      value: "GOAL",
      help: "better: passes more often; cheaper: costs less and is no worse; " +
        "no-worse: is as good and no dearer; default: better",
    },
    "gate": { help: "exit 1 unless every candidate meets the goal" },
    "keep": {
      value: "RULES",
      help: "the configs' rules, or lint, that a candidate may not break more often; " +
        "with commas between",
    },
    "again": { help: "begin a new decision on the bench as it is now, and keep the old ones" },
    "since": {
      value: "DECISION",
      help: "take the baseline from its stored runs in this decision: a number from `history`, " +
        "or last. Name one config to compare it with itself",
    },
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

    const repeated = isFinished(decision);
    if (repeated) (args.switches.json ? note : print)(repeatText(decision.terms));
    const { result, comparisons, text, code } = await followDecision(decision, { gate });
    printResult(args, { ...result, repeated }, text);
    const failed = comparisons.filter((comparison) => !comparison.gate.survives);
    if (!gate || code !== EXIT.done || failed.length === 0) return code;
    note(`The gate fails: ${failed.map(({ config }) => config).join(", ")} did not survive.`);
    return EXIT.failed;
  },
};
