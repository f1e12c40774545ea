// The pairs with a known answer, by which a judge earns its say.

import { UsageError } from "../../system/errors.ts";
import { type Subject, textOf } from "./change.ts";
import { type Flaw, LONGER_FLAWS, SHORTER_FLAWS } from "./flaws.ts";
import type { ScriptedMatch } from "./judge.ts";

/** `first` is the reference, and `second` its flawed copy. */
export interface PlantedPair extends ScriptedMatch {
  flaw: string;
  is_longer: boolean;
}

const OF_EACH_LENGTH = 4;
/** Small references may allow no more. With fewer, a guess could pass. */
const LEAST_OF_EACH_LENGTH = 3;

/** Every flaw and every task gets a turn before any gets a second. */
function plant(
  subjects: readonly Subject[],
  flaws: readonly Flaw[],
  longer: boolean,
): PlantedPair[] {
  const pairs: PlantedPair[] = [];
  for (const round of subjects.keys()) {
    for (const [index, flaw] of flaws.entries()) {
      const { task, request, reference } = subjects[(round + index) % subjects.length];
      const first = textOf(reference);
      const second = textOf(flaw.apply(reference));
      // A flaw that found nothing to spoil leaves the length as it was.
      const hasEffect = longer ? second.length > first.length : second.length < first.length;
      if (!hasEffect || pairs.some((pair) => pair.second === second)) continue;
      const match = { task, request, first, second, rehearsed: "first" } as const;
      pairs.push({ ...match, flaw: flaw.name, is_longer: longer });
      if (pairs.length === OF_EACH_LENGTH) return pairs;
    }
  }
  return pairs;
}

/** As many longer copies as shorter ones, in turn. */
export function plantedPairs(subjects: readonly Subject[]): PlantedPair[] {
  const longer = plant(subjects, LONGER_FLAWS, true);
  const shorter = plant(subjects, SHORTER_FLAWS, false);
  const ofEach = Math.min(longer.length, shorter.length);
  if (ofEach >= LEAST_OF_EACH_LENGTH) {
    return longer.slice(0, ofEach).flatMap((pair, index) => [pair, shorter[index]]);
  }
  throw new UsageError(
    "the judge cannot be tested: the bench's reference solutions are missing, or too small to " +
      "make flawed copies of. Add a task with a reference of some more lines.",
  );
}

/** A judge that guesses passes 7 of 8 pairs once in 2,600 tries, and 6 of 6 once in 4,096. */
export function allowedMisses(pairs: readonly PlantedPair[]): number {
  return pairs.length === 2 * OF_EACH_LENGTH ? 1 : 0;
}
