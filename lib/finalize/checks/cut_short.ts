import { join } from "@std/path";
import type { Captured } from "../../sandbox/capture.ts";
import { remove } from "../../system/files.ts";

/** Why a check did not run to its end. The machine or the worker may be to blame. */
export type CutShort = "ran out of time" | "was killed" | "ran out of disk" | "lost the network";

/** A shell gives 128 plus the number of the signal that ended a program. */
function endedBySignal(code: number): boolean {
  return code > 128 && code < 160;
}

const PROBE_BYTES = 1 << 20;
/** The system's codes for a full disk and a used-up quota, as Node and Python print them. */
const FULL_DISK_CODE = /\b(ENOSPC|EDQUOT)\b|\[Errno (28|69|122)\]/;

function hasRoom(folder: string): boolean {
  const probe = join(folder, `probe-${crypto.randomUUID()}`);
  try {
    Deno.writeFileSync(probe, new Uint8Array(PROBE_BYTES));
    return true;
  } catch {
    return false;
  } finally {
    remove(probe);
  }
}

/**
 * For a check that failed. Ask while its `folder` still holds what it wrote.
 * A check may have cleaned up after a full disk, so its output and report are read too.
 */
export function cutShortBy(
  ran: Captured,
  { folder, report, down }: { folder: string; report?: string | null; down?: readonly string[] },
): CutShort | undefined {
  if (ran.timedOut) return "ran out of time";
  if (down?.length) return "lost the network";
  if (!hasRoom(folder)) return "ran out of disk";
  if (endedBySignal(ran.code)) return "was killed";
  const sawFullDisk = FULL_DISK_CODE.test(ran.output) || FULL_DISK_CODE.test(report ?? "");
  return sawFullDisk ? "ran out of disk" : undefined;
}
