import { basename } from "@std/path";
import type { Meta } from "../../runs/meta.ts";
import {
  ATTEMPTS,
  listAttempts,
  listRuns,
  readMeta,
  readScore,
  readStages,
  readTurns,
} from "../../runs/run_folder.ts";
import { totalTokens } from "../../events/tokens.ts";
import { sum, sumIfKnown } from "../../stats/summary.ts";
import { messageOf } from "../../system/errors.ts";
import { type Dataset, entryKey, type Excluded, type Run, type Stored } from "./dataset.ts";

export interface Selection {
  /** Only the runs with this tag; by default, only those with none. */
  tag?: string | null;
  /** Only rehearsals. By default live runs, unless the folder holds nothing but rehearsals. */
  rehearsal?: boolean;
}

/** What one folder turned out to hold. */
export interface Found {
  meta: Meta | null;
  outcome: Run | Excluded;
}

function runOf(id: string, stored: Stored, passed: boolean): Run {
  const { meta, score } = stored;
  const { usd, usd_list, usd_po, usd_is_lower_bound, wall_s, turns, caps } = score;
  return {
    id,
    task: meta.task,
    config: meta.arm,
    rep: meta.rep,
    passed,
    agent: meta.agent,
    agent_version: meta.conditions.agent_version,
    model: meta.conditions.model,
    usd,
    usd_list,
    usd_po,
    usd_is_lower_bound,
    wall_s,
    turns,
    caps,
    stored,
    tokens: totalTokens(score.tokens),
    output_tokens: score.tokens.output,
  };
}

function exclude(run: Run | Excluded, status: string, cause: string | null): Excluded {
  const { id, task, config, rep, usd, usd_po } = run;
  return { id, task, config, rep, status, cause, usd, usd_po };
}

/** Never throws: a damaged run is an outcome too, with as much of its identity and spend as could be read. */
export function readRun(folder: string, id: string = basename(folder)): Found {
  let meta: Meta | null = null;
  const left: Excluded = {
    id,
    task: null,
    config: null,
    rep: null,
    status: "",
    cause: null,
    usd: null,
    usd_po: null,
  };
  const leftOut = (status: string, cause: string | null): Found => ({
    meta,
    outcome: exclude(left, status, cause),
  });
  try {
    meta = readMeta(folder);
    Object.assign(left, { task: meta.task, config: meta.arm, rep: meta.rep });
    const score = readScore(folder);
    if (score === null) {
      const turns = readTurns(folder);
      if (turns.length > 0) {
        left.usd = sumIfKnown(turns.map((turn) => turn.usd));
        left.usd_po = sumIfKnown(turns.map((turn) => turn.po ? turn.po.usd : 0));
      }
      return leftOut("unfinished", "it has no score yet, and may have spent more");
    }
    Object.assign(left, { usd: score.usd ?? score.usd_list, usd_po: score.usd_po });
    if (score.status !== "scored") return leftOut(score.status, score.cause);
    if (score.passed === null) {
      return leftOut("damaged", "score.json says scored, but not whether it passed");
    }
    const turns = readTurns(folder);
    const po_wall_s = turns.length === 0 ? null : sum(turns.map((turn) => turn.po?.wall_s ?? 0));
    return {
      meta,
      outcome: runOf(
        id,
        { folder, meta, score, stages: readStages(folder), po_wall_s },
        score.passed,
      ),
    };
  } catch (error) {
    return leftOut("damaged", messageOf(error).replace(folder, id));
  }
}

function tagCause({ tag, retags }: Meta): string {
  const reason = retags.at(-1)?.reason;
  return (tag === null ? "it has no tag" : `tagged ${tag}`) + (reason ? `: ${reason}` : "");
}

/** Sorts what was found into the runs that count and those that do not. */
export function selectRuns(found: readonly Found[], selection: Selection): Dataset {
  const tag = selection.tag ?? null;
  const metas = found.flatMap(({ meta }) => meta ?? []);
  const rehearsal = selection.rehearsal ||
    (metas.length > 0 && metas.every((meta) => meta.rehearsal));
  const dataset: Dataset = { runs: [], excluded: [], rehearsal, tag, table: null };
  const firstOf = new Map<string, string>();
  for (const { meta, outcome } of found) {
    const first = firstOf.get(entryKey(outcome));
    if (meta && meta.rehearsal !== rehearsal) {
      const stray = exclude(
        outcome,
        meta.rehearsal ? "rehearsal" : "live",
        "rehearsals and live runs are never pooled",
      );
      // A rehearsal's dollars were never spent.
      dataset.excluded.push(meta.rehearsal ? { ...stray, usd: 0, usd_po: 0 } : stray);
    } else if (meta && meta.tag !== tag) {
      dataset.excluded.push(exclude(outcome, "other tag", tagCause(meta)));
    } else if ("status" in outcome) dataset.excluded.push(outcome);
    else if (first) {
      dataset.excluded.push(
        exclude(outcome, "duplicate", `the same task, config and rep as ${first}`),
      );
    } else {
      firstOf.set(entryKey(outcome), outcome.id);
      dataset.runs.push(outcome);
    }
  }
  return dataset;
}

function readAttempt(folder: string): Found {
  const { meta, outcome } = readRun(folder, `${ATTEMPTS}/${basename(folder)}`);
  const cause = "status" in outcome
    ? [outcome.status, outcome.cause].filter(Boolean).join(": ")
    : null;
  return { meta, outcome: exclude(outcome, "set aside", cause) };
}

export function findRuns(out: string): Found[] {
  return [...listRuns(out).map((folder) => readRun(folder)), ...listAttempts(out).map(readAttempt)];
}

export function loadRuns(out: string, selection: Selection = {}): Dataset {
  return selectRuns(findRuns(out), selection);
}
