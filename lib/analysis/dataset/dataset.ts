import { runsOwnCommand } from "../../agents/locate.ts";
import { AGENTS } from "../../agents/registry.ts";
import type { Stages } from "../../store/ledger.ts";
import type { Meta } from "../../store/meta.ts";
import type { Failure, Score } from "../../store/score.ts";
import type { Review } from "../../store/stored_review.ts";
import type { Tally } from "../../stats/pass_rate.ts";
import { count, distinct } from "../../system/collections.ts";
import type { Terms } from "../../store/decisions.ts";

/** A run's place in a matrix. */
export interface Entry {
  /** A config with its overrides, such as `bare` or `bare@codex`. In JSON its key is `config`. */
  arm: string;
  task: string;
  rep: number;
}

/** What was read from a scored run's folder. */
export interface Stored {
  folder: string;
  meta: Meta;
  score: Score;
  stages: Stages | null;
  po_wall_s: number | null;
}

/** A scored run, from a folder or a table. What was not measured is null. */
export interface Run extends Entry {
  /** Its folder's name, or its line in the table. */
  id: string;
  passed: boolean;
  agent: string | null;
  agent_version: string | null;
  model: string | null;
  usd: number | null;
  usd_list: number | null;
  usd_po: number | null;
  usd_is_lower_bound: boolean;
  tokens: number | null;
  output_tokens: number | null;
  wall_s: number | null;
  turns: number | null;
  caps: string[];
  /** Null if it passed, or if a table does not say. */
  failure: Failure | null;
  /** Those of its task. */
  labels: string[];
  stored: Stored | null;
}

/** A run that counts toward no rate. Its spend stays visible. */
export interface Excluded {
  id: string;
  /** Its arm. */
  config: string | null;
  task: string | null;
  rep: number | null;
  /** Why it is left out, such as `blocked`, `damaged`, `duplicate` or `other tag`. */
  status: string;
  cause: string | null;
  usd: number | null;
  usd_po: number | null;
  /** The worker or the PO may have spent more. */
  usd_is_lower_bound: boolean;
  /** It has had its attempts, and a decision goes on without it. */
  given_up?: true;
}

export type Spend = Pick<Excluded, "usd" | "usd_po" | "usd_is_lower_bound">;

export interface Dataset {
  runs: Run[];
  excluded: Excluded[];
  rehearsal: boolean;
  tag: string | null;
  /** The table that the runs came from, if they did. */
  table: string | null;
  /** What `review` last stored for these runs. */
  review?: Review | null;
  /** The terms of each `decide` that made runs here, the oldest first. */
  decided?: Terms[];
  /** The campaigns of its series that hold a decision, which may include this one. */
  series?: Dataset[];
}

export type CostBasis = "usd" | "usd_list";

type Priced = Pick<Run, "arm" | "agent" | "agent_version" | CostBasis>;

/** A config's own command reports what it was billed, whatever its script. */
function pricerOf({ agent, agent_version }: Priced): string {
  return AGENTS.filter(runsOwnCommand).find(({ name }) => name === agent)?.name ??
    JSON.stringify([agent, agent_version]);
}

/**
 * The dollars to compare. Agents and their versions price the same tokens differently, so the price
 * table serves where they differ, unless it has no price for some arm that reports one.
 */
export function costBasis(runs: readonly Priced[]): CostBasis {
  const armsPricedBy = (basis: CostBasis): Set<string> =>
    new Set(runs.filter((run) => run[basis] !== null).map(({ arm }) => arm));
  const reported = armsPricedBy("usd");
  const listed = armsPricedBy("usd_list");
  if (listed.size === 0 || [...reported].some((arm) => !listed.has(arm))) return "usd";
  return reported.size === 0 || new Set(runs.map(pricerOf)).size > 1 ? "usd_list" : "usd";
}

const FAULTS = ["blocked", "invalid", "interrupted", "unfinished", "damaged"];

/** Includes an arm whose every run was lost to a fault, which must not slip past the gate. */
export function armsOf({ runs, excluded }: Dataset): string[] {
  const lost = excluded.filter(({ status }) => FAULTS.includes(status));
  return distinct([...runs.map((run) => run.arm), ...lost.flatMap((run) => run.config ?? [])]);
}

export function tally(runs: readonly Run[]): Tally {
  return { passes: count(runs, (run) => run.passed), n: runs.length };
}

export function passRate(runs: readonly Run[]): number {
  return tally(runs).passes / runs.length;
}

export function storedOf(runs: readonly Run[]): Stored[] {
  return runs.flatMap((run) => run.stored ?? []);
}

/** A cell is one arm on one task. */
export function cellKey({ task, arm }: Pick<Entry, "task" | "arm">): string {
  return JSON.stringify([task, arm]);
}

export function entryKey({ task, arm, rep }: Entry): string {
  return JSON.stringify([task, arm, rep]);
}
