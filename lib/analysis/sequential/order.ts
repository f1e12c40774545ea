import { seededRandom } from "../../stats/random.ts";
import type { Terms } from "../../store/decisions.ts";
import type { Entry } from "../dataset/dataset.ts";

export type OrderTerms = Pick<Terms, "tasks" | "seed" | "skipped_reps" | "since">;

/**
 * The order of a decision's pairs, by position from 0. Each round holds every task once, freshly
 * shuffled. Stored decisions are replayed through it, so the shuffle must never change.
 */
export class PairOrder {
  /** Endless, unless stored runs are the baseline. Then the pairs follow those. */
  readonly length: number;
  #tasks: string[] = [];
  /** The position of each task's first pair, its second, and so on. */
  #positions = new Map<string, number[]>();
  #random: () => number;

  constructor(private terms: OrderTerms) {
    this.#random = seededRandom(terms.seed);
    this.length = terms.since?.runs.length ?? Infinity;
    this.#add(terms.since?.runs ?? []);
  }

  /** The run that an arm makes for the pair at this position. */
  entry(position: number, arm: string): Entry {
    this.#reach(Math.floor(position / this.terms.tasks.length));
    const task = this.#tasks[position];
    const round = this.#positions.get(task)!.indexOf(position);
    return { arm, task, rep: this.#skippedReps(arm) + round + 1 };
  }

  /** Null for a run that is in no pair. */
  positionOf({ arm, task, rep }: Entry): number | null {
    const round = rep - 1 - this.#skippedReps(arm);
    this.#reach(round);
    return this.#positions.get(task)?.[round] ?? null;
  }

  #skippedReps(arm: string): number {
    const { skipped_reps } = this.terms;
    return Object.hasOwn(skipped_reps, arm) ? skipped_reps[arm] : 0;
  }

  #reach(round: number): void {
    const { tasks, since } = this.terms;
    while (!since && this.#tasks.length <= round * tasks.length) {
      const lots = tasks.map((task) => ({ task, lot: this.#random() }));
      this.#add(lots.sort((a, b) => a.lot - b.lot));
    }
  }

  #add(pairs: readonly { task: string }[]): void {
    for (const { task } of pairs) {
      this.#positions.set(task, [...this.#positions.get(task) ?? [], this.#tasks.length]);
      this.#tasks.push(task);
    }
  }
}
