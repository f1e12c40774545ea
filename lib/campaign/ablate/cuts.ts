// The slim candidates of a config.

import type { Candidate } from "../../store/search.ts";
import { distinct } from "../../system/collections.ts";
import { matchName } from "../../system/suggest.ts";
import { hasWon, type Tested } from "../improve/candidates.ts";
import { costOf, type Inventory, type PartFigures } from "./inventory.ts";

/** Each candidate costs runs, and makes the test stricter for the others. */
const MOST_DEAR_PARTS = 3;

function withDistinctNames(cuts: readonly Candidate[]): Candidate[] {
  return cuts.map((cut, index) => {
    const isTaken = cuts.slice(0, index).some(({ name }) => name === cut.name);
    return isTaken ? { ...cut, name: `${cut.name}-${index + 1}` } : cut;
  });
}

export function slug(part: string): string {
  const words = part.slice(part.indexOf(":") + 1).toLowerCase().match(/[a-z0-9]+/g) ?? ["part"];
  return words.join("-").slice(0, 40);
}

/** Cutting a section cuts those in it. */
function holds(outer: PartFigures, inner: PartFigures): boolean {
  return matchName(outer.part, inner.within) !== undefined;
}

/** One without all that never fired, and one without each of the dearest parts. */
export function firstCuts(config: string, { parts }: Inventory): Candidate[] {
  const removable = parts.filter((part) => part.removable);
  const unused = removable.filter(({ fired }) => fired === 0).map(({ part }) => part);
  const dearest: PartFigures[] = [];
  for (const part of removable.filter((part) => part.fired !== 0 && costOf(part) > 0)) {
    const overlaps = dearest.some((chosen) => holds(chosen, part) || holds(part, chosen));
    if (!overlaps && dearest.length < MOST_DEAR_PARTS) dearest.push(part);
  }
  const cuts = dearest.map(({ part }): Candidate => {
    return { name: `${config}-no-${slug(part)}`, without: [part], kind: "dear" };
  });
  if (unused.length > 0) {
    cuts.unshift({ name: `${config}-no-unused`, without: unused, kind: "never fired" });
  }
  return withDistinctNames(cuts);
}

export function joinCuts(config: string, cuts: readonly Candidate[]): Candidate {
  const without = distinct(cuts.flatMap((cut) => cut.without));
  return { name: `${config}-slim`, without, kind: "combined" };
}

/**
 * All that seems safe to cut, as one more candidate: two parts that can each go may not both.
 * What never fired seldom saves a fifth alone, so it joins a cut that does, unless it did harm.
 * Null if that is no new candidate.
 */
export function combinedCut(config: string, tested: readonly Tested[]): Candidate | null {
  const joined = tested.filter((cut) =>
    hasWon(cut) || (cut.kind === "never fired" && cut.decision.verdict === "no-saving")
  );
  return joined.length < 2 ? null : joinCuts(config, joined);
}
