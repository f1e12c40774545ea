import { basename } from "@std/path";
import { checkMetricFields } from "../../metrics/stored.ts";
import { sum, sumIfKnown } from "../../stats/summary.ts";
import type { TurnRecord } from "../../store/ledger.ts";
import type { Meta } from "../../store/meta.ts";
import { ATTEMPTS, listAttempts, listRuns } from "../../store/out_folder.ts";
import { isGivenUp } from "../../store/retries.ts";
import { isPoLowerBound } from "../../store/score.ts";
import { StoredRun } from "../../store/stored_run.ts";
import { messageOf } from "../../system/errors.ts";
import { totalTokens } from "../../system/tokens.ts";
import {
  type Dataset,
  entryKey,
  type Excluded,
  type Run,
  type Spend,
  type Stored,
} from "./dataset.ts";

export interface Solved {
  /** The keys of the tasks that some run has passed, whatever its tag. A table has none. */
  solved?: string[];
}

/** A pass proves nothing of a task whose prompt, brief or oracle has since been edited. */
export function taskKey({ task, stored }: Run): string {
  const { prompt, brief } = stored?.meta.conditions ?? {};
  return JSON.stringify([task, prompt, brief, stored?.score.oracle_hash]);
}

/** A rehearsal applies the reference, which says nothing of a live run. */
function solvedTasks(runs: readonly Run[], rehearsal: boolean): string[] {
  const passes = runs.filter((run) => run.passed && run.stored?.meta.rehearsal === rehearsal);
  return [...new Set(passes.map(taskKey))];
}

interface EarlierRuns {
  /** Every scored run, whatever its tag. Its `wall_s` includes its set-up and scoring. */
  earlier: Run[];
  /** Those that the matrix would not make again. */
  done: Run[];
}

/** A run holds its lane during its set-up and scoring too. */
function withOverhead(run: Run): Run {
  const { setup_s, scoring_s } = new StoredRun(run.stored!.folder).readTiming();
  return { ...run, wall_s: run.wall_s! + setup_s + scoring_s };
}

/** What a folder's runs say about a matrix yet to be run there. Rehearsals are kept apart. */
export function historyOf(out: string, { tag = null, rehearsal = false }: Selection): EarlierRuns {
  const loaded = loadAllRuns(out).filter(({ meta }) => meta?.rehearsal === rehearsal);
  return {
    earlier: loaded.flatMap(({ outcome }) => isExcluded(outcome) ? [] : withOverhead(outcome)),
    done: selectRuns(loaded, { tag, rehearsal }).runs,
  };
}

export interface Selection {
  /** Only the runs with this tag; by default, only those with none. */
  tag?: string | null;
  /** Only rehearsals. By default live runs, unless the folder holds nothing but rehearsals. */
  rehearsal?: boolean;
}

/** What one run's folder holds. */
export interface LoadedRun {
  /** Null if it cannot be read. */
  meta: Meta | null;
  outcome: Run | Excluded;
}

export const UNKNOWN_SPEND: Spend = { usd: null, usd_po: null, usd_is_lower_bound: false };

export function isExcluded(outcome: Run | Excluded): outcome is Excluded {
  return "status" in outcome;
}

function scoredRun(id: string, stored: Stored, passed: boolean): Run {
  const { meta, score } = stored;
  return {
    id,
    task: meta.task,
    arm: meta.arm,
    rep: meta.rep,
    passed,
    agent: meta.agent,
    agent_version: meta.conditions.agent_version,
    model: meta.conditions.model,
    usd: score.usd,
    usd_list: score.usd_list,
    usd_po: score.usd_po,
    usd_is_lower_bound: score.usd_is_lower_bound,
    wall_s: score.wall_s,
    turns: score.turns,
    caps: score.caps,
    failure: score.failure ?? null,
    labels: score.labels ?? [],
    stored,
    tokens: totalTokens(score.tokens),
    output_tokens: score.tokens.output,
  };
}

function exclude(run: Run | Excluded, status: string, cause: string | null): Excluded {
  const { id, task, rep, usd, usd_po, usd_is_lower_bound } = run;
  const config = isExcluded(run) ? run.config : run.arm;
  return { id, task, config, rep, status, cause, usd, usd_po, usd_is_lower_bound };
}

function spendOfTurns(turns: readonly TurnRecord[]): Spend {
  if (turns.length === 0) return UNKNOWN_SPEND;
  return {
    usd: sumIfKnown(turns.map((turn) => turn.usd)),
    usd_po: sumIfKnown(turns.map((turn) => turn.po ? turn.po.usd : 0)),
    usd_is_lower_bound: true,
  };
}

function poSeconds(turns: readonly TurnRecord[]): number | null {
  return turns.length === 0 ? null : sum(turns.map((turn) => turn.po?.wall_s ?? 0));
}

/** Never throws. A damaged run is excluded, with as much of its name and spend as could be read. */
export function loadRun(folder: string, id: string = basename(folder)): LoadedRun {
  const run = new StoredRun(folder);
  let meta: Meta | null = null;
  let spend = UNKNOWN_SPEND;
  const excluded = (status: string, cause: string | null, isFinal = false): LoadedRun => ({
    meta,
    outcome: {
      id,
      task: meta?.task ?? null,
      config: meta?.arm ?? null,
      rep: meta?.rep ?? null,
      status,
      cause,
      ...spend,
      ...isFinal && { given_up: true },
    },
  });
  try {
    meta = run.meta;
    const score = run.readScore();
    if (score === null) {
      spend = spendOfTurns(run.readTurns());
      return excluded("unfinished", "it has no score yet, and may have spent more");
    }
    spend = {
      usd: score.usd ?? score.usd_list,
      usd_po: score.usd_po,
      usd_is_lower_bound: score.usd_is_lower_bound || isPoLowerBound(score),
    };
    if (score.status !== "scored") {
      return excluded(score.status, score.cause, isGivenUp({ meta, score }));
    }
    checkMetricFields(score);
    if (score.passed === null) {
      return excluded("damaged", "score.json says scored, but not whether it passed");
    }
    const po_wall_s = poSeconds(run.readTurns());
    const stored = { folder, meta, score, stages: run.readStages(), po_wall_s };
    return { meta, outcome: scoredRun(id, stored, score.passed) };
  } catch (error) {
    return excluded("damaged", messageOf(error).replace(folder, id));
  }
}

function tagCause({ tag, retags }: Meta): string {
  const state = tag === null ? "it has no tag" : `tagged ${tag}`;
  const reason = retags.at(-1)?.reason;
  return reason ? `${state}: ${reason}` : state;
}

/** The run as it is, or excluded if the selection leaves it out. */
function applySelection(
  { meta, outcome }: LoadedRun,
  { tag, rehearsal }: Required<Selection>,
): Run | Excluded {
  if (meta === null) return outcome;
  if (meta.rehearsal !== rehearsal) {
    const cause = "rehearsals and live runs are never pooled";
    if (!meta.rehearsal) return exclude(outcome, "live", cause);
    // A rehearsal's dollars were never spent.
    return {
      ...exclude(outcome, "rehearsal", cause),
      usd: 0,
      usd_po: 0,
      usd_is_lower_bound: false,
    };
  }
  return meta.tag === tag ? outcome : exclude(outcome, "other tag", tagCause(meta));
}

/** Sorts runs into those that count and those that do not. */
export function selectRuns(loaded: readonly LoadedRun[], selection: Selection): Dataset & Solved {
  const tag = selection.tag ?? null;
  const metas = loaded.flatMap(({ meta }) => meta ?? []);
  const onlyRehearsals = metas.length > 0 && metas.every((meta) => meta.rehearsal);
  const rehearsal = selection.rehearsal || onlyRehearsals;

  const runs = new Map<string, Run>();
  const excluded: Excluded[] = [];
  for (const run of loaded.map((one) => applySelection(one, { tag, rehearsal }))) {
    if (isExcluded(run)) {
      excluded.push(run);
      continue;
    }
    const first = runs.get(entryKey(run));
    if (first === undefined) runs.set(entryKey(run), run);
    else excluded.push(exclude(run, "duplicate", `the same task, config and rep as ${first.id}`));
  }
  const scored = loaded.flatMap(({ outcome }) => isExcluded(outcome) ? [] : outcome);
  const solved = solvedTasks(scored, rehearsal);
  return { runs: [...runs.values()], excluded, rehearsal, tag, table: null, solved };
}

function loadAttempt(folder: string): LoadedRun {
  const { meta, outcome } = loadRun(folder, `${ATTEMPTS}/${basename(folder)}`);
  const cause = isExcluded(outcome)
    ? [outcome.status, outcome.cause].filter(Boolean).join(": ")
    : null;
  return { meta, outcome: exclude(outcome, "set aside", cause) };
}

/** Every run in an `--out` folder, and every attempt that was set aside. */
export function loadAllRuns(out: string): LoadedRun[] {
  const runs = listRuns(out).map((folder) => loadRun(folder));
  return [...runs, ...listAttempts(out).map(loadAttempt)];
}
