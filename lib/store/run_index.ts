import { messageOf, UsageError } from "../system/errors.ts";
import { exists, statOf } from "../system/files.ts";
import { identityKey } from "./identity.ts";
import type { Meta } from "./meta.ts";
import { listAttempts, listRuns } from "./out_folder.ts";
import type { Score } from "./score.ts";
import { StoredRun } from "./stored_run.ts";

/** What the index keeps of a run or an attempt. */
export interface IndexedRun {
  folder: string;
  key: string;
  meta: Meta;
  /** Null while it is unfinished, or if the file is damaged. */
  score: Score | null;
  /** When its score was last written, in Unix milliseconds. */
  finishedAt: number | null;
  setAside: boolean;
}

function orNull<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/** Its turns ended soundly, so it has a score or can get one for free. */
export function isSound({ folder, score }: IndexedRun): boolean {
  if (score?.status === "scored") return true;
  return orNull(() => new StoredRun(folder).readDriver())?.status === "scored";
}

/**
 * The runs and attempts in an output folder. Finished ones are cached, so asking again is cheap.
 */
export class RunIndex {
  #finished = new Map<string, { stamp: string; run: IndexedRun }>();

  constructor(readonly out: string) {}

  #read(folder: string, setAside: boolean): IndexedRun[] {
    const stored = new StoredRun(folder);
    const file = statOf(stored.paths.score);
    const finishedAt = file?.mtime?.getTime() ?? null;
    // Changes when the run is rescored, or when another run takes the folder's name.
    const stamp = file && `${file.ino} ${file.size} ${finishedAt}`;
    const known = this.#finished.get(folder);
    if (known?.stamp === stamp) return [known.run];
    const meta = orNull(() => stored.meta);
    if (meta === null) return [];
    const run = {
      folder,
      key: identityKey(meta),
      meta,
      score: orNull(() => stored.readScore()),
      finishedAt,
      setAside,
    };
    if (stamp !== null) this.#finished.set(folder, { stamp, run });
    return [run];
  }

  /** A folder whose meta.json cannot be read is left out. */
  list(): IndexedRun[] {
    return [
      ...listRuns(this.out).flatMap((folder) => this.#read(folder, false)),
      ...listAttempts(this.out).flatMap((folder) => this.#read(folder, true)),
    ];
  }

  /**
   * Throws at a run that cannot be read, for a caller that would otherwise pay for it again or
   * leave it behind. Call it under the runs lock.
   */
  listStrictly(): IndexedRun[] {
    const runs = this.list();
    const listed = new Set(runs.map(({ folder }) => folder));
    for (const folder of [...listRuns(this.out), ...listAttempts(this.out)]) {
      if (listed.has(folder)) continue;
      const run = new StoredRun(folder);
      if (!exists(run.paths.meta) && !run.isFinished()) continue;
      try {
        // Read again for the error, which `list` swallowed.
        void run.meta;
      } catch (error) {
        throw new UsageError(
          `${messageOf(error)}\nRestore that file, or move its folder out of runs/.`,
        );
      }
    }
    return runs;
  }

  /** By identity key, less the attempts that were set aside. */
  current(): Map<string, IndexedRun> {
    return currentOf(this.list());
  }
}

export function currentOf(runs: readonly IndexedRun[]): Map<string, IndexedRun> {
  return new Map(runs.filter((run) => !run.setAside).map((run) => [run.key, run]));
}
