// What the runs in a folder have cost, in the terms of a budget.

import { basename } from "@std/path";
import { Budget, type Expense, type Work } from "../accounting/budget.ts";
import { isUnknownCost, sumKnown } from "../accounting/money.ts";
import type { Prices } from "../bench/prices.ts";
import { computeLedger } from "../finalize/reaccount.ts";
import { cellKey, type Identity, identityKey } from "../store/identity.ts";
import type { Lease } from "../store/lease.ts";
import type { MatrixPlan } from "../store/matrix_plan.ts";
import type { CampaignFolder } from "../store/out_folder.ts";
import { draftingPurpose, questionsSpend } from "../store/question_bill.ts";
import { type IndexedRun, RunIndex } from "../store/run_index.ts";
import { isPoLowerBound } from "../store/score.ts";
import { StoredRun } from "../store/stored_run.ts";
import { type FolderState, readFolderState } from "./folder_state.ts";
import { isComplete } from "./jobs.ts";

/** A budget, and which of a folder's runs it pays for. */
export interface SpendScope {
  /** A run that was paid for and has another tag by now counts as discarded. */
  tag: string | null;
  budgetUsd: number | null;
  usdPerRun?: number;
  /** What `decide` paid to have the tasks drafted. */
  drafting?: ReturnType<typeof questionsSpend>;
  paidFor(run: IndexedRun): boolean;
  paysFor(lease: Lease): boolean;
}

export interface Spend {
  /** The worker's and the PO's, over all runs and attempts, and the drafting. */
  usd: number;
  /** A killed call or an unknown price may have cost more. */
  isLowerBound: boolean;
  /** Some run reported no cost at all. */
  isUnknown: boolean;
  /** What the budget counts for unknown costs, on top of that. */
  assumed: number;
  /** The part of `usd` that bought no result. */
  discarded: number;
}

type Cost = Pick<Expense, "usd" | "isUnknown" | "allowanceUsd">;

/** What a PO that reports no cost is taken to have spent, as a share of the worker's. */
const PO_SHARE = 0.1;

/** One tag's campaign, across resumes and processes. A retagged run still counts against it. */
export function campaignScope(
  out: string,
  plan: Pick<MatrixPlan, "tag"> & Partial<MatrixPlan>,
): SpendScope {
  const { tag } = plan;
  const otherShards = new Set(plan.shard?.others);
  return {
    tag,
    budgetUsd: plan.budget_usd ?? null,
    usdPerRun: plan.usd_per_run,
    drafting: questionsSpend(out, draftingPurpose(tag)),
    paidFor({ meta, key }): boolean {
      if (meta.tag === tag) return !otherShards.has(key);
      return meta.retags.some(({ from }) => from === tag) &&
        !otherShards.has(identityKey({ ...meta, tag }));
    },
    paysFor: (lease) => lease.tag === tag && !otherShards.has(lease.key),
  };
}

/** A run should cost about as much as the others of its cell, or else of its arm. */
export function runWork(run: Omit<Identity, "rep">, capUsd: number | null = null): Work {
  return { kinds: [cellKey(run), armKind(run)], capUsd };
}

function armKind({ arm, tag }: { arm?: string; tag: string | null }): string {
  return JSON.stringify([arm, tag]);
}

function isExact({ score }: IndexedRun): boolean {
  if (score === null || score.usd === null || score.usd_po === null) return false;
  return !score.usd_is_lower_bound && !isPoLowerBound(score);
}

function costFromStreams({ folder, meta }: IndexedRun, prices: Prices): Cost {
  try {
    const turns = computeLedger(new StoredRun(folder, meta), prices);
    const worker = sumKnown(turns.flatMap((turn) => turn.segments.map(({ usd }) => usd)));
    const po = turns.flatMap((turn) => turn.po ? [turn.po.usd] : []);
    return {
      usd: sumKnown([worker, ...po]),
      isUnknown: turns.some(isUnknownCost),
      allowanceUsd: po.includes(null) ? PO_SHARE * worker : 0,
    };
  } catch {
    // Damaged evidence.
    return { usd: 0, isUnknown: true };
  }
}

function runningExpense({ name, tag, terms, usd, reserved_usd }: Lease): Expense {
  const kinds = [terms!.cell, armKind({ arm: terms!.arm, tag })];
  return { name, kinds, capUsd: reserved_usd, state: "at work", usd };
}

/** Reads a budget's state from the folder, so that every process reads the same. */
export class SpendMeter {
  #fromStreams = new Map<string, Cost>();
  /** Each lane asks several times a second, and the index keeps a finished run's object. */
  #expenses = new WeakMap<IndexedRun, Expense>();

  constructor(private scope: SpendScope, private prices: Prices) {}

  /** The scope's runs that are at work or being scored. */
  running({ live }: FolderState): Lease[] {
    return live.filter(this.scope.paysFor);
  }

  budget(state: FolderState): Budget {
    const { paidFor, budgetUsd, usdPerRun, drafting } = this.scope;
    const { ended, spending } = this.#divide(state);
    const expensesOf = (runs: IndexedRun[]): Expense[] => runs.map((run) => this.#expense(run));
    return new Budget([...expensesOf(ended.filter(paidFor)), ...spending.map(runningExpense)], {
      limitUsd: budgetUsd,
      guessUsd: usdPerRun,
      otherUsd: drafting?.usd,
      examples: expensesOf(ended.filter((run) => !paidFor(run))),
    });
  }

  read(state: FolderState): Spend {
    const budget = this.budget(state);
    const ended = this.#divide(state).ended.filter(this.scope.paidFor);
    const wasted = ended.filter(({ setAside, meta, score }) =>
      setAside || meta.tag !== this.scope.tag || (score && !isComplete(score))
    );
    return {
      usd: budget.spentUsd,
      isLowerBound: !ended.every(isExact) || this.scope.drafting?.usd_is_lower_bound === true,
      isUnknown: ended.some((run) => this.costOf(run).isUnknown),
      assumed: budget.assumedUsd,
      discarded: sumKnown(wasted.map((run) => this.costOf(run).usd)),
    };
  }

  /** A run has no exact total if it crashed or a price is unknown. Then its streams are added up. */
  costOf(run: IndexedRun): Cost {
    const { score, folder, meta } = run;
    if (isExact(run)) return { usd: score!.usd! + score!.usd_po! };
    const id = `${folder} ${meta.started_at} ${score === null}`;
    if (!this.#fromStreams.has(id)) this.#fromStreams.set(id, costFromStreams(run, this.prices));
    const cost = this.#fromStreams.get(id)!;
    // The score was priced by the bench's own table, which `status` does not have.
    const isTotalled = score && score.usd !== null && score.usd_po !== null;
    return isTotalled ? { ...cost, usd: score.usd! + score.usd_po! } : cost;
  }

  /** A lease without terms only scores a stored run, which is free. */
  #divide(state: FolderState): { ended: IndexedRun[]; spending: Lease[] } {
    const spending = state.live.filter(({ terms }) => terms);
    const busy = new Set(spending.map(({ key }) => key));
    return {
      ended: state.runs.filter((run) => run.setAside || !busy.has(run.key)),
      spending: spending.filter(this.scope.paysFor),
    };
  }

  #expense(run: IndexedRun): Expense {
    const { folder, meta, score } = run;
    const expense = this.#expenses.get(run) ?? {
      ...runWork(meta),
      ...this.costOf(run),
      name: basename(folder),
      state: score && isComplete(score) ? "finished" : "cut short",
      seconds: score?.wall_s,
    };
    this.#expenses.set(run, expense);
    return expense;
  }
}

/** What a campaign has used of its budget. */
export function campaignSpend({ out, tag, rehearsal }: CampaignFolder, prices: Prices): number {
  const { runs, live } = readFolderState(new RunIndex(out));
  const state = { runs: runs.filter(({ meta }) => meta.rehearsal === rehearsal), live };
  const { usd, assumed } = new SpendMeter(campaignScope(out, { tag }), prices).read(state);
  return usd + assumed;
}
