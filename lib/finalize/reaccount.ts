import { join } from "@std/path";
import { accountRun, type LedgerRules } from "../accounting/ledger.ts";
import { summarizeStages } from "../accounting/stages.ts";
import { summarizePo, summarizeSpending, summarizeWorkflow } from "../accounting/summary.ts";
import { agentNamed } from "../agents/registry.ts";
import type { Prices } from "../bench/prices.ts";
import { requireWholeEvidence } from "../runs/completeness.ts";
import { readEvidence } from "../runs/evidence.ts";
import type { TurnRecord } from "../runs/ledger.ts";
import type { Meta } from "../runs/meta.ts";
import { readMeta, readScore, readStored } from "../runs/run_folder.ts";
import { type DriverRecord, driverSchema, type MilestoneScore, type Score } from "../runs/score.ts";
import { jsonText, writeJson } from "../system/files.ts";
import { writeTogether } from "../system/write_together.ts";
import { reaccountMetrics } from "../metrics/measure.ts";

export function ledgerRules(meta: Meta, prices: Prices): LedgerRules {
  return { ...meta.stage_rules, workPath: meta.work_path, prices };
}

export function readDriver(folder: string): DriverRecord | null {
  return readStored(join(folder, "driver.json"), driverSchema);
}

/** The ledger as the stored streams give it. */
export function computeLedger(
  folder: string,
  context: { meta: Meta; prices: Prices },
): TurnRecord[] {
  const { meta, prices } = context;
  return accountRun(readEvidence(folder, meta, agentNamed(meta.agent)), ledgerRules(meta, prices));
}

/** Writes turns.jsonl and stages.json. */
export async function writeLedger(
  folder: string,
  context: { meta: Meta; prices: Prices },
): Promise<TurnRecord[]> {
  requireWholeEvidence(folder, context.meta);
  const turns = computeLedger(folder, context);
  await writeTogether({
    [join(folder, "turns.jsonl")]: turns.map((turn) => `${JSON.stringify(turn)}\n`).join(""),
    [join(folder, "stages.json")]: jsonText(summarizeStages(turns, context.prices.date)),
  });
  return turns;
}

/** The fields of score.json that come from the ledger. */
export function ledgerFields(
  turns: readonly TurnRecord[],
  context: { meta: Meta; skipped: string[] },
): ReturnType<typeof summarizeSpending> & Pick<Score, "workflow" | "po"> {
  const { meta, skipped } = context;
  return {
    ...summarizeSpending(turns),
    workflow: summarizeWorkflow(turns, {
      rules: meta.stage_rules,
      packs: Object.keys(meta.conditions.packs),
      skipped,
    }),
    po: summarizePo(turns, meta.reveals),
  };
}

export function milestoneSpending(
  turns: readonly TurnRecord[],
  milestone: number,
): Pick<MilestoneScore, "usd" | "usd_list" | "turns" | "wall_s"> {
  const { usd, usd_list, turns: count, wall_s } = summarizeSpending(
    turns.filter((turn) => turn.milestone === milestone),
  );
  return { usd, usd_list, turns: count, wall_s };
}

/** Rebuilds the ledger from the evidence, and brings the money in score.json in line. It runs no test. */
export async function reaccount(
  folder: string,
  prices: Prices,
): Promise<ReturnType<typeof ledgerFields>> {
  const meta = readMeta(folder);
  const turns = await writeLedger(folder, { meta, prices });
  const fields = ledgerFields(turns, { meta, skipped: readDriver(folder)?.skipped_stages ?? [] });
  if (readScore(folder) === null) return fields;
  // Read again without the schema, which would reorder the keys.
  const stored: Score = JSON.parse(Deno.readTextFileSync(join(folder, "score.json")));
  const milestones = stored.milestones.map((entry) => ({
    ...entry,
    ...milestoneSpending(turns, entry.milestone),
  }));
  const trust = reaccountMetrics(stored, { turns, milestones });
  writeJson(join(folder, "score.json"), { ...stored, ...fields, milestones, trust });
  return fields;
}
