import { join } from "@std/path";
import { z } from "zod";
import { draftPath, namesIn, remove, writeText } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import { startTimeOf } from "../system/processes.ts";
import { conditionsSchema, FORMAT, format } from "./meta.ts";
import { liveFolder } from "./out_folder.ts";
import { readStored } from "./stored_json.ts";

/**
 * Who is working on a run, and how far it is. Other processes read it for `status` and the budget.
 */
const leaseSchema = z.object({
  format,
  /** The run's identity key. */
  key: z.string(),
  name: z.string(),
  tag: z.string().nullable(),
  host: z.string(),
  pid: z.number(),
  /** Tells the process from a later one with the same pid. */
  birthmark: z.string().nullable(),
  /** Its temp folder, for whoever cleans up after a crash. */
  temp: z.string(),
  /** Its cell's key and its conditions, which no file shows until its set-up is done. */
  terms: z.object({ cell: z.string(), arm: z.string().optional(), conditions: conditionsSchema })
    .optional(),
  stage: z.string(),
  turn: z.number(),
  usd: z.number(),
  /** Its cap, or 0. */
  reserved_usd: z.number(),
  started_at: z.number(),
  updated_at: z.number(),
});

export type Lease = z.infer<typeof leaseSchema>;

const HEARTBEAT_MS = 10_000;
/**
 * A process on another machine cannot be looked up, so it counts as dead after this much silence.
 */
const SILENCE_MS = 120_000;

/** The temp folders of the leases that this process holds. */
const held = new Set<string>();

/** Held while runs are claimed, moved or renamed. */
export function withRunsLock<T>(out: string, work: () => T | Promise<T>): Promise<T> {
  return withLock(join(liveFolder(out), "lock"), work);
}

function leasePath(out: string, key: string): string {
  return join(liveFolder(out), `run-${key}.json`);
}

export function readLeases(out: string): Lease[] {
  return namesIn(liveFolder(out)).filter((name) => name.startsWith("run-")).flatMap((name) => {
    try {
      return readStored(join(liveFolder(out), name), leaseSchema) ?? [];
    } catch {
      // Replaced while we read, or left empty by a power cut.
      return [];
    }
  });
}

/**
 * Not flushed: a lease ends with its process anyway, and a flush would delay a stop at the budget.
 */
function writeLease(path: string, lease: Lease): void {
  const draft = draftPath(path);
  try {
    writeText(draft, JSON.stringify(lease));
    Deno.renameSync(draft, path);
  } catch (error) {
    remove(draft);
    throw error;
  }
}

export function dropLease(out: string, key: string): void {
  remove(leasePath(out, key));
}

export function isLive(lease: Lease): boolean {
  // Asked first, since a laptop may wake from sleep with another host name.
  if (lease.pid === Deno.pid && held.has(lease.temp)) return true;
  if (lease.host !== Deno.hostname()) return Date.now() - lease.updated_at < SILENCE_MS;
  return lease.pid !== Deno.pid && startTimeOf(lease.pid) === lease.birthmark;
}

export function readLiveLeases(out: string): Lease[] {
  return readLeases(out).filter(isLive);
}

export interface HeldLease extends Disposable {
  update(progress: Partial<Pick<Lease, "stage" | "turn" | "usd">>): void;
}

/** Call it under the runs lock, having seen that no live lease has this key. */
export function takeLease(
  out: string,
  claim: Pick<Lease, "key" | "name" | "tag" | "temp" | "usd" | "reserved_usd" | "terms">,
): HeldLease {
  const owner = { host: Deno.hostname(), pid: Deno.pid, birthmark: startTimeOf(Deno.pid) };
  const lease: Lease = {
    format: FORMAT,
    ...claim,
    ...owner,
    stage: "set-up",
    turn: 0,
    started_at: Date.now(),
    updated_at: 0,
  };
  const update: HeldLease["update"] = (progress) => {
    Object.assign(lease, progress, { updated_at: Date.now() });
    writeLease(leasePath(out, claim.key), lease);
  };
  update({});
  held.add(claim.temp);
  const heartbeat = setInterval(() => {
    try {
      update({});
    } catch {
      // A full disk shows in the run's own writes.
    }
  }, HEARTBEAT_MS);
  return {
    update(progress): void {
      const hasChanged = Object.entries(progress).some(([field, value]) =>
        lease[field as keyof Lease] !== value
      );
      if (hasChanged) update(progress);
    },
    [Symbol.dispose](): void {
      clearInterval(heartbeat);
      held.delete(claim.temp);
      dropLease(out, claim.key);
    },
  };
}
