import { resolve } from "@std/path";
import { loadRuns } from "../lib/analysis/dataset/load_campaign.ts";
import { latestTag } from "../lib/store/decisions.ts";
import { loadRegistration } from "../lib/store/registration.ts";
import { type Analysis, analyze } from "../lib/analysis/results.ts";
import { loadBench } from "../lib/bench/bench.ts";
import { type Campaign, openCampaign } from "../lib/run/plan/campaign.ts";
import { METRICS } from "../lib/metrics/registry.ts";
import { terminalText } from "../lib/report/draw/terminal.ts";
import { publish } from "../lib/report/publish.ts";
import { reviewBlocks } from "../lib/report/sections/review.ts";
import { reviewRuns } from "../lib/campaign/review/review.ts";
import { runsFolder } from "../lib/store/out_folder.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { NETWORK_FLAGS, runRequest } from "../lib/ui/run_flags.ts";
import { REHEARSAL_NOTE } from "../lib/ui/score_view.ts";
import { AGENT_FLAGS } from "./shared/agent_flags.ts";

/** The bench's own judge stands in for flags that were not given. */
async function campaignWithJudge(args: Args): Promise<Campaign> {
  const bench = await loadBench(args.values.bench, METRICS);
  const { agent = bench.review?.agent, model = bench.review?.model } = args.values;
  const request = runRequest({ ...args, values: { ...args.values, agent, model } });
  const tag = latestTag(request.out, request.tag);
  return await openCampaign(bench, { ...request, tag }, "questions");
}

function analysisOf(args: Args, { out, tag, rehearsal }: Campaign): Analysis {
  const dataset = loadRuns(out, { tag, rehearsal });
  if (dataset.runs.length === 0) {
    const flag = rehearsal ? " --rehearse" : "";
    throw new UsageError(
      `${runsFolder(out)} has no scored runs. Make some with \`flowbench matrix${flag}\`, ` +
        "or name their folder with --out.",
    );
  }
  if (dataset.rehearsal && !rehearsal) {
    throw new UsageError(
      `${runsFolder(out)} holds only rehearsals, which are not worth a real judge. ` +
        "Give the folder above as --out, with --rehearse.",
    );
  }
  const registration = loadRegistration(resolve(args.values.out ?? "."));
  return analyze(dataset, { baseline: args.values.baseline, registration });
}

export const command: Command = {
  usage: "",
  details: "Has a model with no tools compare the baseline's and each candidate's passing " +
    "changes, blind, and adds its opinion to the report.\nIt states its price first, and must " +
    "pass planted pairs. Run it again to resume.",
  positionals: [0, 0],
  flags: {
    ...AGENT_FLAGS,
    ...NETWORK_FLAGS,
    baseline: {
      value: "CONFIG",
      help: "what the others are compared with; default: as in analyze",
    },
    bench: FLAGS.bench,
    tag: FLAGS.tag,
    json: FLAGS.json,
  },
  async run(args: Args): Promise<number> {
    const campaign = await campaignWithJudge(args);
    const stop = await reviewRuns(analysisOf(args, campaign), {
      campaign,
      signal: interruptSignal(),
    });
    const analysis = analysisOf(args, campaign);
    await publish(analysis, campaign.out);
    const review = analysis.results.review!;
    const text = [terminalText(reviewBlocks(review))];
    if (campaign.rehearsal) text.push(REHEARSAL_NOTE);
    printResult(args, review, text.join("\n\n"));
    note(`The report in ${campaign.out} has the review, with the judge's reasons.`);
    if (stop === null) return review.judge === "accepted" ? EXIT.done : EXIT.failed;
    note("Run it again to go on. No answer is paid for twice.");
    return stop.exitCode;
  },
};
