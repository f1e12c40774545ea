import { resolve } from "@std/path";
import type { Config } from "../lib/bench/config.ts";
import { type Ablation, isUndecided, testCuts } from "../lib/campaign/ablate/ablate.ts";
import { recommendedCut, slimConfig } from "../lib/campaign/ablate/cuts.ts";
import { blankTask, type Inventory, inventoryReader } from "../lib/campaign/ablate/inventory.ts";
import { holdVersions } from "../lib/campaign/hold_version.ts";
import { requireWritable, writeSlimPacks } from "../lib/packs/slim.ts";
import { adviceText, cutsText, inventoryText } from "../lib/report/ablation_text.ts";
import type { Campaign } from "../lib/run/plan/campaign.ts";
import { planRun, type RunSpec } from "../lib/run/plan/plan_run.ts";
import { underStoredName } from "../lib/store/bench_name.ts";
import { OUT_FILES, outPath } from "../lib/store/out_folder.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { tempFolder } from "../lib/system/places.ts";
import { type Args, type Command, numberFlag, outFolder } from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { LANE_FLAGS, RUN_FLAGS } from "../lib/ui/run_flags.ts";
import { REHEARSAL_NOTE } from "../lib/ui/score_view.ts";
import { choicesOf, DECISION_FLAGS, followDecision } from "./shared/follow_decision.ts";
import { followMatrix } from "./shared/follow_matrix.ts";
import { campaignOf } from "./shared/open_campaign.ts";

/** What there is to print, and the config whose packs `--write` writes. */
interface Outcome {
  result: object;
  paragraphs: string[];
  slim: Config | null;
  code: number;
}

/** The campaign for the runs that an ablation pays for. */
function ownCampaign(args: Args, { campaign, arm, config }: RunSpec): Campaign {
  const folder = resolve(args.values.out ?? ".", OUT_FILES.ablate, arm.replaceAll("/", "_"));
  const out = outFolder({ ...args, values: { out: folder } });
  const bench = underStoredName(campaign.bench, out);
  return holdVersions({ ...campaign, out, bench }, [config.name]);
}

function listOnly(inventory: Inventory, config: Config): Outcome {
  const next = `\`flowbench ablate ${config.name} --budget USD\` tests what can be cut.`;
  const paragraphs = [inventoryText(inventory), ...inventory.parts.length > 0 ? [next] : []];
  return { result: inventory, paragraphs, slim: config, code: EXIT.done };
}

async function listAndTest(ablation: Ablation): Promise<Outcome> {
  const { campaign, whole } = ablation;
  const { tested, code } = await testCuts(ablation);
  const inventory = ablation.inventory();
  const cut = recommendedCut(tested);
  const slim = cut && slimConfig(whole, cut);
  const report = tested.length > 0 ? outPath(campaign.out, "report") : null;
  const result = {
    ...inventory,
    candidates: tested.map(({ decision, ...cut }) => ({ ...cut, verdict: decision.verdict })),
    decisions: tested.map(({ decision }) => decision),
    recommended: slim && { name: slim.name, extends: whole.name, without: slim.without },
    report,
  };
  const findings = report
    ? [
      `${cutsText(tested)}\nThe report is ${report}`,
      adviceText(whole, slim, tested.some(isUndecided)),
    ]
    : ["No part is known to be unused or to cost anything, so no cut was tested."];
  return { result, paragraphs: [inventoryText(inventory), ...findings], slim, code };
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

    const own = ownCampaign(args, spec);
    const inventory = await inventoryReader(spec, [campaign.out, own.out], interruptSignal());
    const { result, paragraphs, slim, code } = budgetUsd === undefined
      ? listOnly(inventory(), whole)
      : await listAndTest({
        campaign: own,
        whole,
        request: { ...choices, budgetUsd },
        inventory,
        followMatrix,
        followDecision,
      });
    if (rehearsal) paragraphs.push(REHEARSAL_NOTE);
    printResult(args, { ...result, rehearsal }, paragraphs.join("\n\n"));
    if (folder && slim) writeSlimPacks(spec.packs, slim.without ?? [], folder);
    if (folder) {
      note(slim ? `Wrote the slim pack to ${folder}.` : "There is no slim pack to write.");
    }
    return code;
  },
};
