import { join } from "@std/path";
import { UsageError } from "../../system/errors.ts";
import { exists, writeAtomic, writeJson } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { appendToLog, readLog } from "../../store/matrix_log.ts";
import { markSkipped, planPath, skippedKeys, storedPlans } from "../../store/matrix_plan.ts";

/** Joins matrix.log and what `status` reads. Call it under the runs lock. */
export function mergeRecords(sources: readonly string[], out: string): void {
  appendToLog(out, sources.flatMap(readLog).sort());
  const plans = [out, ...sources].flatMap(storedPlans).sort((a, b) => a.started_at - b.started_at);
  const latestByPath = new Map(plans.map((plan) => [planPath(out, plan), plan]));
  for (const [path, plan] of latestByPath) writeJson(path, plan);
  for (const key of sources.flatMap((source) => [...skippedKeys(source)])) markSkipped(out, key);
}

/**
 * Throws unless every folder that has this file has the same one.
 * Returns a function that copies it into the first folder.
 */
export function agreeOn(file: string, folders: readonly string[]): () => void {
  const [first, ...others] = folders.map((folder) => join(folder, file)).filter(exists);
  const other = others.find((path) => readUserText(path) !== readUserText(first));
  if (other) {
    throw new UsageError(
      `${other} conflicts with ${first}. Runs under other terms belong in another folder.`,
    );
  }
  const target = join(folders[0], file);
  return () => {
    if (first && first !== target) writeAtomic(target, Deno.readFileSync(first));
  };
}
