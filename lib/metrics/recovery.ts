import { z } from "zod";
import { meanOfKnown, quotient, sumIfKnown } from "../stats/summary.ts";
import type { TurnRecord } from "../store/ledger.ts";
import { sourceMatcher } from "../store/source_files.ts";
import { changedPaths, type GitTree, isSameIn } from "../system/git/tree.ts";
import { defineMetric, measured, type RunSpend } from "./metric.ts";
import { milestoneChange, readableTree } from "./work/work.ts";

type Turn = Pick<TurnRecord, "source" | "usd" | "files" | "milestone">;

/** The fresh agent's turns in the milestone of the kill. Null if the kill was never reached. */
export function recoveryTurns<T extends Turn>(turns: readonly T[]): T[] | null {
  const restart = turns.findIndex((turn) => turn.source === "restart");
  if (restart < 0) return null;
  return turns.slice(restart).filter(({ milestone }) => milestone === turns[restart].milestone);
}

export function recoveryCost(
  turns: readonly Turn[],
): { recovery_turns: number; recovery_usd: number | null } {
  return {
    recovery_turns: turns.length,
    recovery_usd: sumIfKnown(turns.map((turn) => turn.usd)),
  };
}

/**
 * Of the source files that the killed agent had changed, the share that the fresh agent wrote
 * again with the same result. Null if the killed agent had changed none.
 */
export function duplicatedWork(
  turns: readonly Turn[],
  trees: { start: GitTree; killed: GitTree; end: GitTree },
  isSource: (path: string) => boolean,
): number | null {
  const inherited = changedPaths(trees.start, trees.killed)
    .filter((path) => isSource(path) && trees.killed.entries.has(path));
  const rewritten = new Set(turns.flatMap((turn) => turn.files));
  const duplicated = inherited
    .filter((path) => rewritten.has(path) && isSameIn(path, trees.killed, trees.end));
  return quotient(duplicated.length, inherited.length);
}

function meanSpend(runs: readonly RunSpend[]): { usd: number | null; turns: number | null } {
  return {
    usd: meanOfKnown(runs.map((run) => run.usd)),
    turns: meanOfKnown(runs.map((run) => run.turns)),
  };
}

/** What it takes a fresh agent to finish after the task's `interrupt` has killed the first. */
export const recovery = defineMetric({
  name: "recovery",
  fields: z.object({
    duplicated_work: measured,
    recovery_turns: measured,
    recovery_usd: measured,
    /** The same task without the kill. */
    uninterrupted_task: z.string().nullable().default(null),
  }),

  async measure({ task, run, work }) {
    const uninterrupted_task = task.trust.interrupt?.baseline ?? null;
    const turns = run && recoveryTurns(run.turns);
    if (!turns || !run.killedAt) return { uninterrupted_task };
    const { before, after } = milestoneChange(work, turns[0].milestone);
    const trees = {
      start: before,
      killed: await readableTree(work.repo, run.killedAt),
      end: after,
    };
    return {
      uninterrupted_task,
      duplicated_work: duplicatedWork(turns, trees, sourceMatcher(task.source)),
      ...recoveryCost(turns),
    };
  },

  reaccount(fields, ledger) {
    const turns = fields.recovery_turns === null ? null : recoveryTurns(ledger.turns);
    return turns ? recoveryCost(turns) : {};
  },

  values: [
    { key: "duplicated_work", label: "duplicated work", unit: "share" },
    { key: "recovery_turns", label: "recovery turns", unit: "number" },
    { key: "recovery_usd", label: "recovery $", unit: "usd" },
  ],

  summarize({ runs, runsOf }) {
    // A run that ended before the kill was never resumed, and would dilute the overhead.
    const resumed = meanSpend(runs.filter(({ fields }) => fields.recovery_turns !== null));
    const baseline = runs.map(({ fields }) => fields.uninterrupted_task).find(Boolean);
    const uninterrupted = meanSpend(baseline ? runsOf(baseline) : []);
    const ratio = quotient(resumed.usd, uninterrupted.usd);
    return {
      /** 0.25 means that a resumed run costs a quarter more. */
      resume_overhead: ratio === null ? null : ratio - 1,
      resume_extra_turns: resumed.turns === null || uninterrupted.turns === null
        ? null
        : resumed.turns - uninterrupted.turns,
    };
  },

  rows: (summary) => [
    { label: "resume overhead", value: summary.resume_overhead, unit: "change" },
    { label: "extra turns on resuming", value: summary.resume_extra_turns },
  ],
});
