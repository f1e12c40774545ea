import { join } from "@std/path";
import { UsageError } from "../system/errors.ts";
import { exists, readTextIfAny } from "../system/files.ts";
import { parseLine } from "../system/lines.ts";
import { type ReadOptions, readTurnEvidence, type TurnEvidence } from "./evidence.ts";
import { type Stages, stagesSchema, type TurnRecord, turnRecordSchema } from "./ledger.ts";
import { type Meta, metaSchema } from "./meta.ts";
import { migrateMeta, migrateScore } from "./migrate.ts";
import { type DriverRecord, driverSchema, type Score, scoreSchema, timingSchema } from "./score.ts";
import { readStored, readStoredLines } from "./stored_json.ts";
import { StoredMilestone } from "./stored_milestone.ts";

/** The names in a run's folder, for messages. To reach a file, use `StoredRun.paths`. */
export const RUN_FILES = {
  meta: "meta.json",
  prep: "prep.txt",
  settings: "settings.json",
  driver: "driver.json",
  turns: "turns.jsonl",
  stages: "stages.json",
  score: "score.json",
  timing: "timing.json",
  bundle: "work.bundle",
  artifacts: "artifacts",
} as const;

type RunPaths = Record<keyof typeof RUN_FILES, string>;

/**
 * A run's folder. Only this class and `StoredMilestone` know the names of its files.
 * Making one reads nothing. The `read…` methods read anew each time, and throw on a damaged file.
 */
export class StoredRun {
  readonly paths: RunPaths;
  #meta: Meta | null;

  /** Give `meta` if it is at hand, to save reading it. */
  constructor(readonly folder: string, meta: Meta | null = null) {
    // One `join` for all names: it is slow, and a matrix lists every run each time it starts one.
    const prefix = join(folder, RUN_FILES.meta).slice(0, -RUN_FILES.meta.length);
    const paths = Object.entries(RUN_FILES).map(([key, name]) => [key, prefix + name]);
    this.paths = Object.fromEntries(paths);
    this.#meta = meta;
  }

  /** Read once. Throws if the folder is not a run's. */
  get meta(): Meta {
    this.#meta ??= this.#readMeta();
    if (this.#meta !== null) return this.#meta;
    throw new UsageError(
      `${this.folder} has no ${RUN_FILES.meta}. Give a run's folder, such as runs/bare-r1.`,
    );
  }

  #readMeta(): Meta | null {
    const meta = readStored(this.paths.meta, metaSchema);
    // Read leniently: a damaged score must not hide whose run this is.
    return meta &&
      migrateMeta(meta, () => parseLine(readTextIfAny(this.paths.score) ?? "")?.status);
  }

  /** The run's own folder, which holds the diff of the whole run whatever its milestones. */
  get whole(): StoredMilestone {
    return new StoredMilestone(this.folder);
  }

  /** In order. A single milestone uses the run's own folder; several use m1/, m2/ and so on. */
  get milestones(): StoredMilestone[] {
    const count = this.meta.milestones;
    if (count === 1) return [this.whole];
    return Array.from(
      { length: count },
      (_, index) => new StoredMilestone(join(this.folder, `m${index + 1}`)),
    );
  }

  isFinished(): boolean {
    return exists(this.paths.score);
  }

  /** Null until the turns have ended. */
  readDriver(): DriverRecord | null {
    return readStored(this.paths.driver, driverSchema);
  }

  /** Null until the run has finished. */
  readScore(): Score | null {
    const score = readStored(this.paths.score, scoreSchema);
    return score && migrateScore(score, this);
  }

  /** The seconds that its lane spent before and after its turns, or 0 if they are not known. */
  readTiming(): { setup_s: number; scoring_s: number } {
    const unknown = { setup_s: 0, scoring_s: 0 };
    try {
      return readStored(this.paths.timing, timingSchema) ?? unknown;
    } catch {
      // Only forecasts use it, so its damage stops nothing.
      return unknown;
    }
  }

  readStages(): Stages | null {
    return readStored(this.paths.stages, stagesSchema);
  }

  /** The ledger's line for each turn. */
  readTurns(): TurnRecord[] {
    return readStoredLines(this.paths.turns, turnRecordSchema);
  }

  /** Each turn's request, events, exit and PO answer, read when the turn is asked for. */
  *readEvidence(options: ReadOptions): Generator<TurnEvidence> {
    for (const [index, milestone] of this.milestones.entries()) {
      for (const turn of milestone.startedTurns()) {
        yield { milestone: index + 1, ...readTurnEvidence(milestone.turnFiles(turn), options) };
      }
    }
  }
}
