import { join, resolve } from "@std/path";
import { amplePairs, fewestPairs } from "../lib/analysis/sequential/rule.ts";
import { benchTasks, DEFAULT_GAP } from "../lib/campaign/decide/register.ts";
import {
  candidateConfig,
  INSTRUCTIONS,
  recommended,
  type Tested,
  withConfigs,
} from "../lib/campaign/improve/candidates.ts";
import { FEWEST_TASKS } from "../lib/campaign/improve/holdout.ts";
import { proposeEdits, roomToGain } from "../lib/campaign/improve/propose.ts";
import { proposerSpend } from "../lib/campaign/improve/proposer.ts";
import { screenSizes } from "../lib/campaign/improve/screen.ts";
import {
  type Findings,
  openSide,
  runSearch,
  screenTasks,
  type SearchRequest,
  splitFor,
  type Study,
  SURVEY_RUNS,
} from "../lib/campaign/improve/search.ts";
import { campaignSpend } from "../lib/campaign/spend.ts";
import { makesItsParts } from "../lib/packs/pack.ts";
import { requireEmpty, writeSlimPack } from "../lib/packs/slim.ts";
import {
  outlookLines,
  type SearchForecast,
  triedText,
  winnerText,
} from "../lib/report/search_text.ts";
import type { Campaign } from "../lib/run/plan/campaign.ts";
import { planRun } from "../lib/run/plan/plan_run.ts";
import { meanOfKnown, sum } from "../lib/stats/summary.ts";
import { OUT_FILES } from "../lib/store/out_folder.ts";
import { distinct } from "../lib/system/collections.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { writeText } from "../lib/system/files.ts";
import { matchName, unknownName } from "../lib/system/suggest.ts";
import { dollars } from "../lib/system/text.ts";
import { percent } from "../lib/system/wording.ts";
import type { Args, Command } from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { LANE_FLAGS, RUN_FLAGS } from "../lib/ui/run_flags.ts";
import { REHEARSAL_NOTE } from "../lib/ui/score_view.ts";
import { choicesOf, DECISION_FLAGS } from "./shared/follow_decision.ts";
import { findingsResult, openRuns, ownCampaign, studyOf } from "./shared/follow_search.ts";
import { campaignOf } from "./shared/open_campaign.ts";

const GOALS = ["cheaper", "better"] as const;
/** Four edits, two cuts, a lower effort and the config itself. */
const MOST_ARMS = 8;

function requestOf(args: Args, { bench, settings: { budgetUsd } }: Campaign): SearchRequest {
  if (budgetUsd === undefined) {
    throw new UsageError("say how much it may spend, as in --budget 200.");
  }
  const { goal: typed = "cheaper" } = args.values;
  const goal = GOALS.find((goal) => matchName(typed, [goal]));
  if (!goal) throw new UsageError(`--goal: ${unknownName("goal", typed, GOALS)}`);
  return { ...choicesOf(args, bench), budgetUsd, goal };
}

function forecastOf(
  { campaign, split, request, runs }: Pick<Study, "campaign" | "split" | "request" | "runs">,
): SearchForecast {
  const { goal, gap = DEFAULT_GAP } = request;
  // A gain takes about twice the pairs that a saving does.
  const ample = goal === "better" ? amplePairs(gap) : Math.ceil(amplePairs(gap) / 2);
  const tasks = screenTasks(split!).length;
  const scores = runs().map((run) => run.readScore()!);
  const prices = scores.map(({ usd, usd_po }) => usd === null ? null : usd + (usd_po ?? 0));
  return {
    open_runs: Math.max(0, Math.max(SURVEY_RUNS, tasks) - scores.length) +
      MOST_ARMS * screenSizes(tasks).at(-1)!,
    holdout_runs: {
      fewest: 2 * fewestPairs(gap),
      ample: 2 * Math.max(fewestPairs(gap), ample),
    },
    usd_per_run: meanOfKnown(prices) ?? campaign.usdPerRun ?? null,
  };
}

/** Those of the config's rules that its runs show. One that none shows could never be seen kept. */
function observedRules({ runs }: Pick<Study, "runs">): string[] {
  const judged = runs().flatMap((run) => run.readScore()!.conformance);
  return distinct(
    judged.filter(({ result }) => result !== "not_observable").map(({ rule }) => rule),
  );
}

function endingText(study: Study, { finished, tested }: Findings): string {
  const { whole, request: { goal, gap = DEFAULT_GAP } } = study;
  const winner = recommended(tested);
  if (winner) return winnerText(whole, winner);
  if (!finished) {
    return `The answer is not in yet, so keep ${whole.name} for now. Run this again to go on, with a higher --budget if it is spent.`;
  }
  const why = tested.length > 0
    ? `no finalist was ${goal} on the held-out tasks`
    : "no candidate seemed worth a test on the held-out tasks";
  const room = roomToGain(study);
  const offer = goal === "cheaper" && room >= gap
    ? ` It fails ${
      percent(room)
    } of its runs on the open tasks, so --goal better could show a gain.`
    : "";
  return `Keep what you have: ${why}.${offer}`;
}

/** The instruction file and the packs that the winner changes, whole. */
async function writeWinner({ spec, whole }: Study, winner: Tested, folder: string): Promise<void> {
  const config = candidateConfig(whole, winner);
  const { packs } = await planRun(withConfigs(spec.campaign, [config]), {
    config,
    task: spec.task,
  });
  if (config.instructions) writeText(join(folder, INSTRUCTIONS), config.instructions);
  for (const pack of packs.filter((pack) => !makesItsParts(pack))) {
    writeSlimPack(pack, config.without ?? [], join(folder, "packs", pack.name));
  }
  note(`Wrote the text of ${config.name} to ${folder}.`);
}

export const command: Command = {
  usage: "CONFIG --budget USD",
  details:
    "Has your agent propose edits to a config's instructions and packs, from its runs on the " +
    "older tasks, and tests the best on the newer ones, which it never sees.\n" +
    "It changes none of your files. Run it again to resume, or with a higher --budget to go on.",
  positionals: [1, 1],
  flags: {
    goal: {
      value: "GOAL",
      help: "cheaper: costs less and is no worse; better: passes more often; default: cheaper",
    },
    budget: { value: "USD", help: "for all its runs and the proposer, in <out>/improve/CONFIG/" },
    write: {
      value: "DIR",
      help: "write the recommended instructions and packs into this new folder",
    },
    forecast: { help: "say what the budget can show, and spend nothing" },
    ...LANE_FLAGS,
    ...RUN_FLAGS,
    ...DECISION_FLAGS,
  },
  async run(args: Args): Promise<number> {
    const opened = await campaignOf(args);
    const { bench, rehearsal } = opened;
    const whole = bench.config(args.positionals[0]);
    const request = requestOf(args, opened);
    const folder = args.values.write && resolve(args.values.write);
    if (folder) requireEmpty(folder);
    const spec = await planRun(opened, {
      config: whole,
      task: bench.task(benchTasks(opened, request).at(-1)),
    });
    const [forSaving, forGain] = [spec.arm, `${spec.arm}-better`].map((name) =>
      ownCampaign(args, spec, [OUT_FILES.improve, name])
    );
    const campaign = request.goal === "cheaper" ? forSaving : forGain;
    const split = await splitFor(spec, campaign, request);
    if (split === null) {
      throw new UsageError(
        `too few tasks to hold any out. \`improve\` needs ${FEWEST_TASKS} or more, most of which no ` +
          "search has learnt from, and works best with 36. `flowbench mine` makes more.",
      );
    }
    const runs = openRuns(spec, { campaign, split }, [
      openSide({ campaign: forSaving, split }).out,
    ]);
    const search = { campaign, split, request, runs };
    const forecast = forecastOf(search);
    const outlook = outlookLines(search, forecast).join("\n");
    if (args.switches.forecast) {
      printResult(args, { open: split.open, holdout: split.holdout, forecast, rehearsal }, outlook);
      return EXIT.done;
    }
    note(outlook);

    const study: Study = {
      ...await studyOf(spec, search),
      rules: () => observedRules(search),
      propose: () => proposeEdits(study),
    };
    const findings = await runSearch(study);
    const winner = recommended(findings.tested);
    const usd = {
      usd_proposer: proposerSpend(study),
      usd: sum(
        [campaign, openSide(study)].map((side) => campaignSpend(side, campaign.settings.prices)),
      ),
    };
    const { files: _, ...shown } = winner ?? {};
    const result = {
      ...findingsResult(study, findings),
      recommended: winner && shown,
      forecast,
      ...usd,
      rehearsal,
    };
    const paragraphs = [
      triedText(findings, campaign),
      `The search cost ${dollars(usd.usd)}, of which the proposer took ${
        dollars(usd.usd_proposer)
      }.`,
      endingText(study, findings),
      rehearsal && REHEARSAL_NOTE,
    ];
    printResult(args, result, paragraphs.filter(Boolean).join("\n\n"));
    if (folder && winner) await writeWinner(study, winner, folder);
    return findings.code;
  },
};
