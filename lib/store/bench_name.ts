// A bench's name is part of each run's identity, and by default it is that of the bench's folder.
// Renaming either must not make finished runs look new.

import type { Bench } from "../bench/bench.ts";
import type { Meta } from "./meta.ts";
import { RunIndex } from "./run_index.ts";

/** By its name, or else by having this very task. */
export function isBenchOf(meta: Meta, bench: Bench): boolean {
  if (meta.bench === bench.name) return true;
  return bench.taskNames.includes(meta.task) &&
    bench.task(meta.task).hashes.prompt === meta.conditions.prompt;
}

/** The bench under the name that its runs in `out` have. */
export function underStoredName(bench: Bench, out: string): Bench {
  const metas = new RunIndex(out).list().map(({ meta }) => meta);
  if (metas.some((meta) => meta.bench === bench.name)) return bench;
  const name = metas.find((meta) => isBenchOf(meta, bench))?.bench;
  return name === undefined ? bench : { ...bench, name };
}
