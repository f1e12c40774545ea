import { join } from "@std/path";
import { UsageError } from "../system/errors.ts";
import { exists, isFolder, namesIn } from "../system/files.ts";
import { type Stages, stagesSchema, type TurnRecord, turnRecordSchema } from "./ledger.ts";
import { type Meta, metaSchema } from "./meta.ts";
import { type Score, scoreSchema } from "./score.ts";
import { readStored, readStoredLines } from "./stored_json.ts";

export const ATTEMPTS = ".attempts";

export function runsFolder(out: string): string {
  return join(out, "runs");
}

export { readStored };

export function readMeta(run: string): Meta {
  const meta = readStored(join(run, "meta.json"), metaSchema);
  if (meta === null) {
    throw new UsageError(`${run} has no meta.json. Give a run's folder, such as runs/bare-r1.`);
  }
  return meta;
}

/** Null until the run has finished. */
export function readScore(run: string): Score | null {
  return readStored(join(run, "score.json"), scoreSchema);
}

export function readStages(run: string): Stages | null {
  return readStored(join(run, "stages.json"), stagesSchema);
}

/** Every turn of the run; numbers run on across milestones. */
export function readTurns(run: string): TurnRecord[] {
  return readStoredLines(join(run, "turns.jsonl"), turnRecordSchema);
}

/** Where each milestone keeps its turns, diff and test output: the run's own folder, or m1/, m2/ in it. */
export function milestoneFolders(run: string, meta: Pick<Meta, "milestones">): string[] {
  return meta.milestones === 1
    ? [run]
    : Array.from({ length: meta.milestones }, (_, i) => join(run, `m${i + 1}`));
}

function foldersIn(parent: string): string[] {
  return namesIn(parent).filter((name) => !name.startsWith(".")).map((name) => join(parent, name))
    .filter(isFolder);
}

export function listRuns(out: string): string[] {
  return foldersIn(runsFolder(out));
}

/** Attempts that were set aside. Their score.json holds their spend. */
export function listAttempts(out: string): string[] {
  return foldersIn(join(runsFolder(out), ATTEMPTS));
}

export function isFinished(run: string): boolean {
  return exists(join(run, "score.json"));
}
