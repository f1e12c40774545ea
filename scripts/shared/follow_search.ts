import { resolve } from "@std/path";
import { inventoryReader, runsOfConfig } from "../../lib/campaign/ablate/inventory.ts";
import { holdVersions } from "../../lib/campaign/hold_version.ts";
import { holdoutUses } from "../../lib/campaign/improve/holdout.ts";
import {
  type Findings,
  openSide,
  type Search,
  type Study,
} from "../../lib/campaign/improve/search.ts";
import type { Campaign } from "../../lib/run/plan/campaign.ts";
import { planRun, type RunSpec } from "../../lib/run/plan/plan_run.ts";
import { underStoredName } from "../../lib/store/bench_name.ts";
import { outPath } from "../../lib/store/out_folder.ts";
import { StoredRun } from "../../lib/store/stored_run.ts";
import { distinct } from "../../lib/system/collections.ts";
import { interruptSignal } from "../../lib/system/interrupt.ts";
import { type Args, outFolder } from "../../lib/ui/command.ts";
import { followDecision } from "./follow_decision.ts";
import { followMatrix } from "./follow_matrix.ts";

/** The campaign for the runs that a search pays for, in the folder `name` below the command's. */
export function ownCampaign(
  args: Args,
  { campaign, config }: RunSpec,
  [command, name]: string[],
): Campaign {
  const folder = resolve(args.values.out ?? ".", command, name.replaceAll("/", "_"));
  const out = outFolder({ ...args, values: { out: folder } });
  const bench = underStoredName(campaign.bench, out);
  return holdVersions({ ...campaign, out, bench }, [config.name]);
}

/** Reads the config's runs in `folders` and in the search's own, and none of a held-out task. */
export function openRuns(
  spec: RunSpec,
  search: Pick<Search, "campaign" | "split">,
  folders: string[] = [],
): () => StoredRun[] {
  const all = distinct([spec.campaign.out, ...folders, openSide(search).out]);
  return () =>
    all.flatMap((folder) => runsOfConfig(spec, folder)).filter(({ meta }) =>
      search.split?.open.includes(meta.task) ?? true
    );
}

/** Measures the config's parts, which is free, and gives all that a search needs but its own rules. */
export async function studyOf(
  planned: RunSpec,
  search: Pick<Study, "campaign" | "split" | "request" | "runs">,
): Promise<Omit<Study, "propose" | "rules">> {
  const { campaign, config, task } = planned;
  const whole = campaign.bench.config(config.name);
  // A work copy of a held-out task would show the proposer the parts of its repo.
  const open = search.split?.open.at(-1) ?? task.name;
  const spec = open === task.name
    ? planned
    : await planRun(campaign, { config: whole, task: campaign.bench.task(open) });
  const signal = interruptSignal();
  const inventory = await inventoryReader(spec, search.runs, signal);
  return { ...search, spec, whole, signal, inventory, followMatrix, followDecision };
}

/** The keys of `--json` that both commands have. */
export function findingsResult(
  { campaign, split }: Search,
  { candidates, tested, finished }: Findings,
): object {
  return {
    open: split?.open ?? [],
    holdout: split?.holdout ?? [],
    holdout_uses: split ? holdoutUses(campaign, split) : 0,
    candidates: candidates.map((candidate) => {
      const { decision, files: _, ...figures } = {
        ...candidate,
        ...tested.find(({ name }) => name === candidate.name),
      };
      return {
        bill_ratio: null,
        cost_ratio: null,
        difference: null,
        ...figures,
        verdict: decision?.verdict ?? null,
      };
    }),
    decisions: tested.map(({ decision }) => decision),
    finished,
    report: tested.length > 0 ? outPath(campaign.out, "report") : null,
  };
}
