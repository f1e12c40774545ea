import { join } from "@std/path";
import { storedOf } from "../../analysis/dataset/dataset.ts";
import { loadRuns } from "../../analysis/dataset/load_campaign.ts";
import { buildTask, type Task } from "../../bench/task.ts";
import { taskFileSchema } from "../../bench/task_schema.ts";
import { type RunSpec, setupOf } from "../../run/plan/plan_run.ts";
import { remainderOf } from "../../run/setup/leave_out.ts";
import type { Part } from "../../run/setup/parts.ts";
import { meanOfKnown } from "../../stats/summary.ts";
import { StoredRun } from "../../store/stored_run.ts";
import { count } from "../../system/collections.ts";
import { writeText } from "../../system/files.ts";
import { hashValue } from "../../system/hash.ts";
import { measureStandingBytes, type StandingBytes } from "./standing_bytes.ts";
import { readRunRecord, type RunRecord, usdPerStandingByte, useOf } from "./usage.ts";

/** One part, with the keys of `--json`. What was not measured is null. */
export interface PartFigures {
  part: string;
  pack: string | null;
  /** False if the flow needs it to tell the worker the task, or the config needs it to start. */
  removable: boolean;
  /** For a section: those that hold it. */
  within: string[];
  standing_bytes: number | null;
  /** The runs in which it was used. */
  fired: number | null;
  /** Billed to it in the mean run. */
  usd: number | null;
  /** An estimate of what its standing bytes cost the mean run. */
  carrying_usd: number | null;
}

export interface Inventory {
  /** The arm. */
  config: string;
  /** The stored runs behind the figures. */
  runs: number;
  usd_per_run: number | null;
  request_bytes: number | null;
  /** The dearest first. */
  parts: PartFigures[];
  never_fired: string[];
}

/** The folder's scored runs of this very config. One with another flow or pack had other parts. */
export function runsOfConfig({ campaign, arm, conditions }: RunSpec, out: string): StoredRun[] {
  return storedOf(loadRuns(out, campaign).runs)
    .filter(({ meta }) => meta.arm === arm && meta.rehearsal === campaign.rehearsal)
    .filter(({ meta }) => meta.conditions.flow === conditions.flow)
    .filter(({ meta }) => hashValue(meta.conditions.packs) === hashValue(conditions.packs))
    .map(({ folder, meta }) => new StoredRun(folder, meta));
}

export function costOf({ usd, carrying_usd }: PartFigures): number {
  return (usd ?? 0) + (carrying_usd ?? 0);
}

/** An agent that need not report its tool calls, and reported none, may have used any part. */
function isBlind({ worker }: RunSpec, records: readonly RunRecord[]): boolean {
  return Boolean(worker.agent.blindTo?.includes("skill")) &&
    records.every(({ tools }) => tools.length === 0);
}

export function inventoryOf(
  spec: RunSpec,
  known: { parts: readonly Part[]; bytes: StandingBytes | null; runs: readonly StoredRun[] },
): Inventory {
  const { prices } = spec.campaign.settings;
  const { bytes, runs } = known;
  const records = runs.map(readRunRecord);
  const usdPerByte = meanOfKnown(records.map((one) => usdPerStandingByte(one, prices)));
  const parts = known.parts.map((part): PartFigures => {
    const uses = records.flatMap((record) => useOf(part, record, prices) ?? []);
    const fired = count(uses, (use) => use.fired);
    const isSeen = uses.length > 0 && (fired > 0 || !isBlind(spec, records));
    const standing = bytes?.parts.get(part.part) ?? null;
    return {
      part: part.part,
      pack: part.pack,
      removable: part.removable && (bytes === null || standing !== null),
      within: part.within ?? [],
      standing_bytes: standing,
      fired: isSeen ? fired : null,
      usd: isSeen ? meanOfKnown(uses.map(({ usd }) => usd)) : null,
      carrying_usd: standing === null || usdPerByte === null ? null : standing * usdPerByte,
    };
  });
  parts.sort((a, b) => costOf(b) - costOf(a) || (b.standing_bytes ?? 0) - (a.standing_bytes ?? 0));
  const scores = runs.map((run) => run.readScore());
  return {
    config: spec.arm,
    runs: runs.length,
    usd_per_run: meanOfKnown(scores.map((score) => score?.usd ?? score?.usd_list)),
    request_bytes: bytes?.request ?? null,
    parts,
    never_fired: parts.filter(({ fired }) => fired === 0).map(({ part }) => part),
  };
}

/** Measures the parts once. The function that it returns reads the runs afresh. */
export async function inventoryReader(
  spec: RunSpec,
  readRuns: () => StoredRun[],
  signal: AbortSignal,
): Promise<() => Inventory> {
  const listed = await remainderOf(setupOf(spec));
  const parts = listed.parts.filter(({ kind, removable }) => removable || kind !== "stage");
  const bytes = await measureStandingBytes(spec, parts, signal);
  return () => inventoryOf(spec, { parts, bytes, runs: readRuns() });
}

/**
 * For a bench that has no task yet: one that is just enough to send a first request.
 * It is written into `folder`, and is never scored.
 */
export function blankTask(folder: string): Task {
  writeText(join(folder, "tasks", "blank.md"), "Say hello.\n");
  writeText(join(folder, "tasks", "app", "README.md"), "An empty project.\n");
  const file = taskFileSchema.parse({
    repo: { folder: "tasks/app" },
    oracle: { command: "false", format: "tap" },
    requirements: [{ id: "R1" }],
  });
  return buildTask("blank", file, folder);
}
