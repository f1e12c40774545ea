import { seededRandom } from "../../stats/random.ts";
import type { Entry } from "../dataset/dataset.ts";
import type { Terms } from "../../store/decisions.ts";

export type OrderTerms = Pick<Terms, "tasks" | "seed" | "skipped_reps">;

/**
 * The endless order of a decision's pairs, by position from 0. Each round holds every task once,
 * freshly shuffled. Stored decisions are replayed through it, so the shuffle must never change.
 */
export class PairOrder {
  #tasks: string[] = [];
  #random: () => number;

  constructor(private terms: OrderTerms) {
    this.#random = seededRandom(terms.seed);
  }

  /** The run that an arm makes for the pair at this position. */
  entry(position: number, arm: string): Entry {
    const round = Math.floor(position / this.terms.tasks.length);
    this.#reach(round);
    return { arm, task: this.#tasks[position], rep: this.#skippedReps(arm) + round + 1 };
  }

  /** Null for a run that is in no pair. */
  positionOf({ arm, task, rep }: Entry): number | null {
    const round = rep - 1 - this.#skippedReps(arm);
    if (round < 0) return null;
    this.#reach(round);
    const position = this.#tasks.indexOf(task, round * this.terms.tasks.length);
    return position < 0 ? null : position;
  }

  #skippedReps(arm: string): number {
    const { skipped_reps } = this.terms;
    return Object.hasOwn(skipped_reps, arm) ? skipped_reps[arm] : 0;
  }

  #reach(round: number): void {
    while (this.#tasks.length <= round * this.terms.tasks.length) {
      const lots = this.terms.tasks.map((task) => ({ task, lot: this.#random() }));
      this.#tasks.push(...lots.sort((a, b) => a.lot - b.lot).map(({ task }) => task));
    }
  }
}
