import { UsageError } from "../system/errors.ts";
import { exists, readTextIfAny } from "../system/files.ts";
import { parseLine } from "../system/lines.ts";
import type { StoredMilestone } from "./stored_milestone.ts";
import type { StoredRun } from "./stored_run.ts";

export function requireFile(path: string): void {
  if (exists(path)) return;
  throw new UsageError(
    `${path} is missing, so the run is left as it is. ` +
      "Restore that file, or move the run's folder out of runs/.",
  );
}

/**
 * Throws if a turn's file is lost. A ledger made from the rest would be too low, and look exact.
 */
export function requireWholeEvidence(run: StoredRun): void {
  // Read leniently: the ledger is about to be rebuilt, and may itself be damaged.
  const ledgerLines = (readTextIfAny(run.paths.turns) ?? "").split("\n");
  const ledger = ledgerLines.flatMap((line) => parseLine(line) ?? []);
  const milestoneOf = new Map<number, StoredMilestone>();
  for (const milestone of run.milestones) {
    for (const turn of milestone.turnsWithFiles()) milestoneOf.set(turn, milestone);
  }
  const lastTurn = Math.max(0, ...milestoneOf.keys(), ...ledger.map(({ turn }) => turn));
  for (let turn = 1; turn <= lastTurn; turn++) {
    const files = (milestoneOf.get(turn) ?? run.whole).turnFiles(turn);
    requireFile(files.request);
    if (exists(files.exit)) requireFile(files.stream);
    const { metered } = parseLine(readTextIfAny(files.request) ?? "") ?? {};
    if (exists(files.exit) && metered) requireFile(files.calls);
    if (ledger.some((record) => record.turn === turn && record.po)) requireFile(files.po);
  }
}
