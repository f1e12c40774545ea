import { readTextIfAny } from "../system/files.ts";
import type { Meta } from "./meta.ts";
import type { Failure, Score } from "./score.ts";
import { sourceMatcher } from "./source_files.ts";
import type { StoredMilestone } from "./stored_milestone.ts";

/** Each completes the sentence "The run …". */
export const FAILURE_WORDS: Record<Failure, string> = {
  no_change: "changed no source",
  cap: "hit a cap",
  broken_guard: "broke a test that passed before",
  red_checks: "left the suite or typecheck red",
  never_asked: "missed a requirement that it never asked about",
  missed_told: "missed a requirement that it was told",
  other: "failed for another reason",
};

/** What is read of a run to say why it failed. */
export interface FailedRun {
  meta: Meta;
  whole: StoredMilestone;
}

function changedNoSource({ meta, whole }: FailedRun): boolean {
  const numstat = readTextIfAny(whole.paths.numstat);
  if (numstat === null) return false;
  // git puts quotes round a path with unusual characters.
  const paths = numstat.split("\n").filter(Boolean)
    .map((line) => line.split("\t")[2]?.replace(/^"|"$/g, "") ?? "");
  return !paths.some(sourceMatcher(meta.stage_rules.source));
}

/** Whether only the brief holds the requirement, and the PO gave none of its facts. */
function wasNeverTold(requirement: string, { meta }: FailedRun, { po }: Score): boolean {
  const isInBrief = Object.values(meta.reveals).some((ids) => ids.includes(requirement));
  return isInBrief && !po.facts.some((fact) => fact.requirements.includes(requirement));
}

/** The one reason for which a run counts as failed, from its evidence. Null if it did not fail. */
export function classifyFailure(run: FailedRun, score: Score): Failure | null {
  const { status, passed, caps, hidden, suite, typecheck } = score;
  if (status !== "scored" || passed !== false) return null;
  if (changedNoSource(run)) return "no_change";
  if (caps.length > 0) return "cap";
  if (hidden && hidden.broken_guards.length > 0) return "broken_guard";
  if (suite?.green === false || typecheck === false) return "red_checks";
  const missed = Object.entries(hidden?.requirements ?? {}).filter(([, isMet]) => !isMet);
  if (missed.length === 0) return "other";
  // Every prompt asks for something, so work that meets no requirement missed what it was told.
  const askingWouldHaveDone = hidden!.passed > 0 &&
    missed.every(([id]) => wasNeverTold(id, run, score));
  return askingWouldHaveDone ? "never_asked" : "missed_told";
}
