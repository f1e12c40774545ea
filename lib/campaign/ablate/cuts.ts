// The slim candidates of a config, and which of them to recommend.

import type { Decision } from "../../analysis/sequential/replay.ts";
import type { Bench } from "../../bench/bench.ts";
import type { Config } from "../../bench/config.ts";
import type { Cut } from "../../store/cuts.ts";
import { distinct } from "../../system/collections.ts";
import { matchName } from "../../system/suggest.ts";
import { costOf, type Inventory, type PartFigures } from "./inventory.ts";

export interface TestedCut extends Cut {
  decision: Decision;
  /** Its bill over the whole config's. */
  bill_ratio: number | null;
  /** The same for the typical run. */
  cost_ratio: number | null;
  /** Its pass rate minus the whole config's. */
  difference: number | null;
}

/** Each candidate costs runs, and makes the test stricter for the others. */
const MOST_DEAR_PARTS = 3;

function withDistinctNames(cuts: readonly Cut[]): Cut[] {
  return cuts.map((cut, index) => {
    const isTaken = cuts.slice(0, index).some(({ name }) => name === cut.name);
    return isTaken ? { ...cut, name: `${cut.name}-${index + 1}` } : cut;
  });
}

function slug(part: string): string {
  const words = part.slice(part.indexOf(":") + 1).toLowerCase().match(/[a-z0-9]+/g) ?? ["part"];
  return words.join("-").slice(0, 40);
}

/** Cutting a section cuts those in it. */
function holds(outer: PartFigures, inner: PartFigures): boolean {
  return matchName(outer.part, inner.within) !== undefined;
}

/** One without all that never fired, and one without each of the dearest parts. */
export function firstCuts(config: string, { parts }: Inventory): Cut[] {
  const removable = parts.filter((part) => part.removable);
  const unused = removable.filter(({ fired }) => fired === 0).map(({ part }) => part);
  const dearest: PartFigures[] = [];
  for (const part of removable.filter((part) => part.fired !== 0 && costOf(part) > 0)) {
    const overlaps = dearest.some((chosen) => holds(chosen, part) || holds(part, chosen));
    if (!overlaps && dearest.length < MOST_DEAR_PARTS) dearest.push(part);
  }
  const cuts = dearest.map(({ part }): Cut => {
    return { name: `${config}-no-${slug(part)}`, without: [part], kind: "dear" };
  });
  if (unused.length > 0) {
    cuts.unshift({ name: `${config}-no-unused`, without: unused, kind: "never fired" });
  }
  return withDistinctNames(cuts);
}

function isCheaper({ decision }: TestedCut): boolean {
  return decision.verdict === "cheaper";
}

/**
 * All that seems safe to cut, as one more candidate: two parts that can each go may not both.
 * What never fired seldom saves a fifth alone, so it joins a cut that does, unless it did harm.
 * Null if that is no new candidate.
 */
export function combinedCut(config: string, tested: readonly TestedCut[]): Cut | null {
  const joined = tested.filter((cut) =>
    isCheaper(cut) || (cut.kind === "never fired" && cut.decision.verdict === "no-saving")
  );
  if (joined.length < 2) return null;
  const without = distinct(joined.flatMap((cut) => cut.without));
  return { name: `${config}-slim`, without, kind: "combined" };
}

/** Only a cut that was itself found cheaper: the combined one, or else the one that saved most. */
export function recommendedCut(tested: readonly TestedCut[]): TestedCut | null {
  const cheaper = tested.filter(isCheaper).sort((a, b) => a.bill_ratio! - b.bill_ratio!);
  return cheaper.find(({ kind }) => kind === "combined") ?? cheaper[0] ?? null;
}

export function slimConfig(whole: Config, cut: Cut): Config {
  const without = [...whole.without ?? [], ...cut.without];
  const own = { name: cut.name, title: undefined, label: undefined, errorAt: undefined };
  return { ...whole, ...own, without };
}

/** The bench as if these configs were written in it. */
export function withConfigs(bench: Bench, added: readonly Config[]): Bench {
  return {
    ...bench,
    configs: [...added, ...bench.configs],
    config: (name) => added.find((config) => config.name === name) ?? bench.config(name),
  };
}
