import type { TurnRecord } from "../runs/ledger.ts";
import { sumIfKnown } from "../stats/summary.ts";
import { touchedPaths, type Tree } from "./work/snapshots.ts";

type Turn = Pick<TurnRecord, "source" | "usd" | "files">;

/** The turns from the fresh agent's first onwards; null if the kill was never reached. */
export function turnsAfterKill<T extends Turn>(turns: readonly T[]): T[] | null {
  const restart = turns.findIndex((turn) => turn.source === "restart");
  return restart < 0 ? null : turns.slice(restart);
}

export function recoveryCost(
  recovery: readonly Turn[],
): { recovery_turns: number; recovery_usd: number | null } {
  return {
    recovery_turns: recovery.length,
    recovery_usd: sumIfKnown(recovery.map((turn) => turn.usd)),
  };
}

/**
 * Of the source files that the killed agent left changed, the share that the fresh one wrote again only to
 * leave them as they were. Null if the killed agent left none.
 */
export function duplicatedWork(
  recovery: readonly Turn[],
  trees: { start: Tree; killed: Tree; end: Tree },
  isSource: (path: string) => boolean,
): number | null {
  const inherited = touchedPaths(trees.start, trees.killed).filter((path) =>
    isSource(path) && trees.killed.has(path)
  );
  const rewritten = new Set(recovery.flatMap((turn) => turn.files));
  const duplicated = inherited.filter((path) =>
    rewritten.has(path) && trees.killed.get(path) === trees.end.get(path)
  );
  return inherited.length === 0 ? null : duplicated.length / inherited.length;
}
