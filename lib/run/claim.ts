import { basename, join } from "@std/path";
import { cellKey, type Identity, identityKey, runName } from "../store/identity.ts";
import { type HeldLease, isLive, readLeases, takeLease, withRunsLock } from "../store/lease.ts";
import type { Meta } from "../store/meta.ts";
import { failedByItself } from "../store/retries.ts";
import { freePath } from "../store/move.ts";
import { runsFolder } from "../store/out_folder.ts";
import { currentOf, type IndexedRun, RunIndex } from "../store/run_index.ts";
import { clearTemp } from "../store/run_temp.ts";
import { UsageError } from "../system/errors.ts";
import { exists, remove } from "../system/files.ts";
import { newTempPath } from "../system/places.ts";
import type { RunSpec } from "./plan/plan_run.ts";

/** The right to make one run. Nobody else takes it while the lease is held. */
export interface Claim extends HeldLease {
  identity: Identity;
  folder: string;
  attempt: Pick<Meta, "attempt" | "failed_before" | "decision">;
  temp: string;
}

export function identityOf({ campaign, task, arm }: RunSpec, rep: number): Identity {
  return { bench: campaign.bench.name, task: task.name, arm, rep, tag: campaign.tag };
}

const ROOM_PROBE = new Uint8Array(1 << 16);

/** Throws on a full disk, where the worker's writes would fail unseen and spoil its score. */
function requireRoom(temp: string): void {
  if (!exists(temp)) return;
  try {
    Deno.writeFileSync(join(temp, ".room"), ROOM_PROBE);
  } finally {
    remove(join(temp, ".room"));
  }
}

/** Call it under the runs lock, having seen that the run neither exists nor has a live lease. */
export function claim(
  spec: RunSpec,
  options: { rep: number; runs: readonly IndexedRun[]; decision?: string },
): Claim {
  const { out, bench, tag } = spec.campaign;
  const identity = identityOf(spec, options.rep);
  const key = identityKey(identity);
  const leases = readLeases(out);
  for (const dead of leases.filter((lease) => lease.key === key)) clearTemp(dead.temp);
  const isDefaultTask = bench.defaultTask
    ? bench.task().name === identity.task
    : bench.taskNames.length === 1;
  const namesInUse = leases.filter(isLive).map(({ name }) => name);
  const folder = freePath(runsFolder(out), runName(identity, { isDefaultTask }), namesInUse);
  const earlierAttempts = options.runs.filter((run) => run.key === key);
  const attempt = {
    attempt: 1 + Math.max(0, ...earlierAttempts.map((run) => run.meta.attempt)),
    failed_before: earlierAttempts.filter((run) => failedByItself(run, options.runs))
      .map(({ score }) => score!.status),
    decision: options.decision,
  };
  const temp = newTempPath();
  const lease = takeLease(out, {
    key,
    name: basename(folder),
    tag,
    temp,
    usd: 0,
    reserved_usd: spec.conditions.caps.run_budget_usd ?? 0,
    terms: { cell: cellKey(identity), arm: spec.arm, conditions: spec.conditions },
  });
  const update: HeldLease["update"] = (progress) => {
    lease.update(progress);
    requireRoom(temp);
  };
  return { ...lease, update, identity, folder, attempt, temp };
}

/** Claims the given rep, or the first free one. A run is never overwritten. */
export function claimRep(spec: RunSpec, wanted?: number): Promise<Claim> {
  const { out } = spec.campaign;
  return withRunsLock(out, () => {
    const runs = new RunIndex(out).list();
    const taken = new Map<string, string>();
    for (const lease of readLeases(out).filter(isLive)) taken.set(lease.key, lease.name);
    for (const [key, run] of currentOf(runs)) taken.set(key, run.folder);
    for (let rep = wanted ?? 1;; rep++) {
      const holder = taken.get(identityKey(identityOf(spec, rep)));
      if (holder === undefined) return claim(spec, { rep, runs });
      if (wanted === undefined) continue;
      throw new UsageError(
        `${holder} is that run already. Leave REP out for the next free one, or \`retag\` it.`,
      );
    }
  });
}
