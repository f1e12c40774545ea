// What a run leaves in its temp folder, out of the worker's sight, for whoever finishes it after a
// crash.
import { basename, dirname, join } from "@std/path";
import { readTextIfAny, remove, writeJson, writeText } from "../system/files.ts";
import { parseLine } from "../system/lines.ts";
import { killStrays, startTimeOf } from "../system/processes.ts";
import { Redactor } from "../system/secrets.ts";

/**
 * Ends what a crashed run left running, and removes its temp folder.
 * The path comes from a file, so it is checked.
 */
export function clearTemp(temp: string, options: { keepFiles?: boolean } = {}): void {
  if (!/^ws-[0-9a-f]{8}$/.test(basename(temp))) return;
  for (const tmp of ["tmp", "environment/tmp"]) killStrays(`${temp}/${tmp}`);
  if (!options.keepFiles) remove(temp);
}

export function tempOf(workPath: string): string {
  return dirname(workPath);
}

export function noteOwner(temp: string): void {
  writeText(join(temp, ".owner"), JSON.stringify([Deno.pid, startTimeOf(Deno.pid)]));
}

/** The process that is still at work there, if it is another than this one. */
export function otherOwner(temp: string): number | null {
  const [pid, born] = parseLine(readTextIfAny(join(temp, ".owner")) ?? "") ?? [];
  return pid && pid !== Deno.pid && startTimeOf(pid) === born ? pid : null;
}

export function noteRedactor(temp: string, redactor: Redactor): void {
  if (redactor.longestSecret > 0) writeJson(join(temp, ".fingerprints"), redactor.fingerprints());
}

export function notedRedactor(temp: string): Redactor {
  return new Redactor(parseLine(readTextIfAny(join(temp, ".fingerprints")) ?? "") ?? []);
}
