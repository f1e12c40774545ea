// How many runs may be at work at once, and how many of those may be scored.

import type { Campaign } from "../run/plan/campaign.ts";
import { excuseCrowding } from "../system/clock.ts";
import { count } from "../system/collections.ts";
import { sleep } from "../system/interrupt.ts";
import { type Machine, thisMachine } from "../system/machine.ts";
import { announce } from "../system/progress.ts";

/** A run spends nearly all its time waiting for the model, so the cores set no limit. */
const MOST_CHOSEN_LANES = 16;
/** An agent's CLI, its proxy and a test runner. */
const BYTES_A_LANE = 1.25 * 2 ** 30;
/** At this share of their time, the cores have none to spare. */
const BUSY = 0.9;
const SAMPLE_SECONDS = 0.2;

type Setting = Pick<Campaign, "settings" | "choosesLanes">;

/** The most lanes of a decision: the user's number, or else as many as the memory holds. */
export function laneLimit(
  { settings, choosesLanes }: Setting,
  machine: Pick<Machine, "freeBytes"> = thisMachine(),
): number {
  if (!choosesLanes) return settings.jobs;
  const held = Math.floor(machine.freeBytes() / BYTES_A_LANE);
  return Math.max(settings.jobs, Math.min(held, MOST_CHOSEN_LANES));
}

/** A test runner uses several cores. Tests that share one loopback could clash over a port. */
export function scoringPlaces(
  { sandbox, choosesLanes }: Pick<Campaign, "sandbox" | "choosesLanes">,
  { cores }: Pick<Machine, "cores"> = thisMachine(),
): number {
  return choosesLanes && !sandbox.ownLoopback ? 1 : Math.max(2, Math.floor(cores / 2));
}

export interface CapacityLimits {
  /** So many lanes are always open, and the others only while machine and provider keep up. */
  least: number;
  most: number;
  scoring: number;
}

/** A lane that is in use. */
export interface Lane extends Disposable {
  /** The provider has told its run to slow down. */
  throttled(): void;
  /** Resolves when its run may be scored, or when the signal ends the wait. */
  awaitScoring(signal: AbortSignal): Promise<void>;
}

export class Capacity implements Disposable {
  /** Each lane in use, the longest in its state first. */
  #lanes = new Map<Lane, "working" | "queued" | "scoring">();
  /** As many as the provider is thought to bear. */
  #allowed: number;
  /** The lanes that were at work when that was last lowered. Their throttling is old news. */
  #counted = new WeakSet<Lane>();
  #isBusy = false;
  #startsSinceSample = 0;
  #sampler?: ReturnType<typeof setInterval>;

  constructor(private limits: CapacityLimits, private machine: Machine = thisMachine()) {
    this.#allowed = limits.most;
    if (limits.most === limits.least) return;
    this.#sampler = setInterval(() => this.sample(), SAMPLE_SECONDS * 1000);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#sampler);
  }

  /** Looks at the cores. A run that they hold up gets as much of them as with the least lanes. */
  sample(): void {
    this.#isBusy = this.machine.busyShare() >= BUSY;
    this.#startsSinceSample = 0;
    const active = this.#lanes.size - this.#count("queued");
    if (!this.#isBusy || active <= this.limits.least) return;
    excuseCrowding(SAMPLE_SECONDS * (1 - this.limits.least / active));
  }

  hasRoom(): boolean {
    const { size } = this.#lanes;
    if (size < this.limits.least) return true;
    const hasIdleCore = !this.#isBusy && this.#startsSinceSample < this.machine.cores;
    return size < this.#allowed && hasIdleCore && this.machine.freeBytes() > 2 * BYTES_A_LANE;
  }

  open(): Lane {
    const lane: Lane = {
      throttled: () => {
        if (!this.#counted.has(lane)) this.#lowerTo(Math.floor(this.#lanes.size / 2));
      },
      awaitScoring: async (signal) => {
        this.#lanes.delete(lane);
        this.#lanes.set(lane, "queued");
        while (!signal.aborted && !this.#mayScore(lane)) await sleep(SAMPLE_SECONDS / 4, signal);
        this.#lanes.set(lane, "scoring");
      },
      [Symbol.dispose]: () => void this.#lanes.delete(lane),
    };
    this.#lanes.set(lane, "working");
    this.#startsSinceSample++;
    return lane;
  }

  /** A run has ended well. If it began under today's limit, the provider may bear one more. */
  succeeded(lane: Lane): void {
    if (!this.#counted.has(lane)) this.#allowed = Math.min(this.#allowed + 1, this.limits.most);
  }

  /** A run that is blocked twice counts against its config, so its next attempt meets no crowd. */
  blocked(): void {
    this.#lowerTo(this.limits.least);
  }

  #lowerTo(lanes: number): void {
    const allowed = Math.max(this.limits.least, Math.min(lanes, this.#allowed));
    if (allowed < this.#allowed) {
      announce(`The provider is not keeping up: down to ${allowed} lanes.`);
    }
    this.#allowed = allowed;
    for (const lane of this.#lanes.keys()) this.#counted.add(lane);
  }

  #count(state: "working" | "queued" | "scoring"): number {
    return count([...this.#lanes.values()], (other) => other === state);
  }

  /** Tests have time limits of their own, so they wait while many workers fill the cores. */
  #mayScore(lane: Lane): boolean {
    const [first] = [...this.#lanes].find(([, state]) => state === "queued")!;
    const scoring = this.#count("scoring");
    const isCrowded = this.#isBusy && this.#count("working") > this.limits.least;
    return first === lane && scoring < this.limits.scoring && !isCrowded;
  }
}
