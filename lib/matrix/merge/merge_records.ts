import { join } from "@std/path";
import { UsageError } from "../../system/errors.ts";
import { exists, writeAtomic, writeJson } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { appendToLog, readLog } from "../matrix_log.ts";
import { markSkipped, planPath, skippedKeys, storedPlans } from "../plan_record.ts";

/** Joins matrix.log and what `status` reads. Call it under the runs lock. */
export function mergeRecords(sources: readonly string[], out: string): void {
  appendToLog(out, sources.flatMap(readLog).sort());
  const plans = [out, ...sources].flatMap(storedPlans).sort((a, b) => a.started_at - b.started_at);
  for (const [path, plan] of new Map(plans.map((plan) => [planPath(out, plan), plan]))) {
    writeJson(path, plan);
  }
  for (const key of sources.flatMap((source) => [...skippedKeys(source)])) markSkipped(out, key);
}

/** Checks that the folders agree on a file of terms, and returns the step that copies it to the first of them. */
export function agreeOn(file: string, folders: readonly string[]): () => void {
  const [first, ...others] = folders.map((folder) => join(folder, file)).filter(exists);
  const other = others.find((path) => readUserText(path) !== readUserText(first));
  if (other) {
    throw new UsageError(
      `${other} conflicts with ${first}. Runs under other terms belong in another folder.`,
    );
  }
  const target = join(folders[0], file);
  return () =>
    first && first !== target ? writeAtomic(target, Deno.readFileSync(first)) : undefined;
}
