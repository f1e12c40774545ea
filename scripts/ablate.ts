import { resolve } from "@std/path";
import type { Config } from "../lib/bench/config.ts";
import { blankTask, inventoryReader } from "../lib/campaign/ablate/inventory.ts";
import { candidateConfig, recommended } from "../lib/campaign/improve/candidates.ts";
import { proposeCuts } from "../lib/campaign/improve/propose.ts";
import {
  runSearch,
  type SearchRequest,
  splitFor,
  type Study,
} from "../lib/campaign/improve/search.ts";
import { requireWritable, writeSlimPacks } from "../lib/packs/slim.ts";
import { adviceText, inventoryText } from "../lib/report/ablation_text.ts";
import { triedText } from "../lib/report/search_text.ts";
import type { Campaign } from "../lib/run/plan/campaign.ts";
import { planRun, type RunSpec } from "../lib/run/plan/plan_run.ts";
import { OUT_FILES } from "../lib/store/out_folder.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { tempFolder } from "../lib/system/places.ts";
import { type Args, type Command, numberFlag } from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { LANE_FLAGS, RUN_FLAGS } from "../lib/ui/run_flags.ts";
import { REHEARSAL_NOTE } from "../lib/ui/score_view.ts";
import { choicesOf, DECISION_FLAGS } from "./shared/follow_decision.ts";
import { findingsResult, openRuns, ownCampaign, studyOf } from "./shared/follow_search.ts";
import { campaignOf } from "./shared/open_campaign.ts";

/** What there is to print, and the config whose packs `--write` writes. */
interface Outcome {
  result: object;
  paragraphs: string[];
  slim: Config | null;
  code: number;
}

async function listOnly(spec: RunSpec, own: Campaign): Promise<Outcome> {
  const config = own.bench.config(spec.config.name);
  const runs = openRuns(spec, { campaign: own, split: null });
  const inventory = (await inventoryReader(spec, runs, interruptSignal()))();
  const next = `\`flowbench ablate ${config.name} --budget USD\` tests what can be cut.`;
  const paragraphs = [inventoryText(inventory), ...inventory.parts.length > 0 ? [next] : []];
  return { result: inventory, paragraphs, slim: config, code: EXIT.done };
}

async function listAndTest(
  spec: RunSpec,
  campaign: Campaign,
  request: SearchRequest,
): Promise<Outcome> {
  const split = await splitFor(spec, campaign, request);
  const study: Study = {
    ...await studyOf(spec, { campaign, split, request, runs: openRuns(spec, { campaign, split }) }),
    // A config's rules may well ask for the very part that is to go.
    rules: () => [],
    propose: () => proposeCuts(study),
  };
  const { whole } = study;
  const findings = await runSearch(study);
  const inventory = study.inventory();
  const cut = recommended(findings.tested);
  const slim = cut && candidateConfig(whole, cut);
  const result = {
    ...inventory,
    ...findingsResult(study, findings),
    recommended: slim && { name: slim.name, extends: whole.name, without: slim.without },
  };
  const found = findings.candidates.length > 0 || !findings.finished
    ? [triedText(findings, campaign), adviceText(whole, slim, !findings.finished)]
    : ["No part is known to be unused or to cost anything, so no cut was tested."];
  return { result, paragraphs: [inventoryText(inventory), ...found], slim, code: findings.code };
}

export const command: Command = {
  usage: "CONFIG",
  details: "Lists a config's parts: the bytes that each adds to every request, how often it " +
    "fired, and what it cost. That is free.\n" +
    "With --budget, it tests slimmer configs against the whole one, and gives the one to keep.",
  positionals: [1, 1],
  flags: {
    budget: { value: "USD", help: "test what can be cut, on fresh runs in <out>/ablate/CONFIG/" },
    write: {
      value: "DIR",
      help: "write the pack there, less the recommended cut or the config's own `without`",
    },
    ...LANE_FLAGS,
    ...RUN_FLAGS,
    ...DECISION_FLAGS,
  },
  async run(args: Args): Promise<number> {
    const campaign = await campaignOf(args);
    const { bench, rehearsal } = campaign;
    const whole = bench.config(args.positionals[0]);
    const choices = choicesOf(args, bench);
    // Only the flag spends: a budget in the settings must not make the free listing a paid one.
    const budgetUsd = numberFlag(args, "budget");
    if (budgetUsd === undefined && (choices.gap ?? choices.saving ?? choices.seed) !== undefined) {
      throw new UsageError(
        "--gap, --saving and --seed are for testing cuts. Add --budget, or leave them out.",
      );
    }
    using scratch = tempFolder();
    const task = bench.taskNames.length === 0 && budgetUsd === undefined
      ? blankTask(scratch.path)
      : bench.task(choices.tasks?.[0] ?? bench.defaultTask ?? bench.taskNames[0]);
    const spec = await planRun(campaign, { config: whole, task });
    const folder = args.values.write && resolve(args.values.write);
    if (folder) requireWritable(spec.packs, folder);

    const own = ownCampaign(args, spec, [OUT_FILES.ablate, spec.arm]);
    const { result, paragraphs, slim, code } = budgetUsd === undefined
      ? await listOnly(spec, own)
      : await listAndTest(spec, own, { ...choices, budgetUsd, goal: "cheaper" });
    if (rehearsal) paragraphs.push(REHEARSAL_NOTE);
    printResult(args, { ...result, rehearsal }, paragraphs.join("\n\n"));
    if (folder && slim) writeSlimPacks(spec.packs, slim.without ?? [], folder);
    if (folder) {
      note(slim ? `Wrote the slim pack to ${folder}.` : "There is no slim pack to write.");
    }
    return code;
  },
};
