import { accountRun, type LedgerRules } from "../accounting/ledger.ts";
import { summarizeStages } from "../accounting/stages.ts";
import { summarizePo, summarizeSpending, summarizeWorkflow } from "../accounting/summary.ts";
import { agentNamed } from "../agents/registry.ts";
import type { Prices } from "../bench/prices.ts";
import { requireWholeEvidence } from "../store/completeness.ts";
import { classifyFailure } from "../store/failure.ts";
import type { TurnRecord } from "../store/ledger.ts";
import type { Meta } from "../store/meta.ts";
import type { MilestoneScore, Score } from "../store/score.ts";
import type { StoredRun } from "../store/stored_run.ts";
import { jsonText, writeJson } from "../system/files.ts";
import { writeTogether } from "../system/write_together.ts";
import { reaccountMetrics } from "../metrics/measure.ts";

export function ledgerRules(meta: Meta, prices: Prices): LedgerRules {
  const mayHideTools = agentNamed(meta.agent).blindTo?.includes("edit");
  return { ...meta.stage_rules, workPath: meta.work_path, mayHideTools, prices };
}

/** The ledger as the stored streams give it. */
export function computeLedger(run: StoredRun, prices: Prices): TurnRecord[] {
  const evidence = run.readEvidence(agentNamed(run.meta.agent));
  return accountRun(evidence, ledgerRules(run.meta, prices));
}

/** Writes the ledger by turn and by stage. */
export async function writeLedger(run: StoredRun, prices: Prices): Promise<TurnRecord[]> {
  requireWholeEvidence(run);
  const turns = computeLedger(run, prices);
  await writeTogether({
    [run.paths.turns]: turns.map((turn) => `${JSON.stringify(turn)}\n`).join(""),
    [run.paths.stages]: jsonText(summarizeStages(turns, prices.date)),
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

/** Rebuilds the ledger from the evidence, and updates the money in the score. It runs no test. */
export async function reaccount(
  run: StoredRun,
  prices: Prices,
): Promise<ReturnType<typeof ledgerFields>> {
  const turns = await writeLedger(run, prices);
  const skipped = run.readDriver()?.skipped_stages ?? [];
  const fields = ledgerFields(turns, { meta: run.meta, skipped });
  if (run.readScore() === null) return fields;
  // Read again without the schema, which would reorder the keys.
  const stored: Score = JSON.parse(Deno.readTextFileSync(run.paths.score));
  const milestones = stored.milestones.map((entry) => ({
    ...entry,
    ...milestoneSpending(turns, entry.milestone),
  }));
  const trust = reaccountMetrics(stored, { turns, milestones });
  const score = { ...stored, ...fields, milestones, trust };
  writeJson(run.paths.score, { ...score, failure: classifyFailure(run, score) });
  return fields;
}
